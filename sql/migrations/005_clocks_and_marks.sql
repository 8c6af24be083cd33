-- Whether an intraday study's times had a zone, and so are in UTC. NULL where that is not known.
ALTER TABLE study ADD COLUMN zoned BOOLEAN;

-- Returns that count only `closed` trades, with no value for open positions.
ALTER TABLE piece ADD COLUMN closed BOOLEAN;
