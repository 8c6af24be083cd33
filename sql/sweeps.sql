-- The tables `sweep` and `retraction`.

-- name: add
INSERT INTO sweep VALUES ($revision, $number, $new, $extended, $unkept, $failed, $tops_up, $note, $reason, $revised, $corrected);

-- name: of_study
SELECT
    sweep.revision, tops_up, number, added_at, sweep.new, sweep.extended, sweep.unkept, sweep.failed,
    sweep.note, sweep.reason, holdout_known, retraction.reason, sweep.revised, sweep.corrected
FROM sweep
JOIN sweeps ON sweeps.revision = sweep.revision
LEFT JOIN retraction ON retraction.sweep = sweep.revision AND retraction.revision <= $revision
WHERE study = $study AND sweep.revision <= $revision
ORDER BY sweep.revision;

-- name: listed
SELECT * EXCLUDE (revision) FROM sweeps WHERE study = $study ORDER BY sweep;

-- name: retract
INSERT INTO retraction VALUES ($revision, $sweep, $reason);
