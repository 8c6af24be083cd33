-- A run reads a few thousand scattered trials, which would otherwise take a pass over all returns each time.
CREATE INDEX piece_by_trial ON piece (trial);
