-- The tables `run` and `run_strategy`.

-- name: next
SELECT nextval('run_id');

-- name: add
INSERT INTO run
SELECT r.ledger.run, r ->> 'study', $revision, $now, r ->> 'verdict', r ->> '$.champion.name', r.strategies, r.trials, $confirmed,
    r ->> '$.provenance.fingerprint', r.plan, r.provenance.versions, $digest, $report, $result
FROM (SELECT $result::VARCHAR::JSON AS r);

-- name: find
SELECT id, revision, confirmed, table_digest, report, result FROM run WHERE study = $study AND id = $run;

-- name: latest
SELECT run, report FROM verdicts WHERE study = $study;

-- name: add_strategies
INSERT INTO run_strategy BY NAME SELECT $run AS run, * FROM incoming;

-- name: strategies
SELECT * EXCLUDE (run, rank) FROM run_strategy WHERE run = $run ORDER BY rank;

-- name: lengths
SELECT coalesce(list(DISTINCT (result ->> 'periods')::BIGINT), []) FROM run WHERE study = $study;

-- name: listed
SELECT run, finished_at, verdict, champion, strategies, trials, fingerprint, report
FROM runs
WHERE study = $study
ORDER BY run;

-- name: for_index
SELECT study, run, finished_at, verdict, champion, trials, report
FROM runs
WHERE study IN (SELECT name FROM study WHERE archived_at IS NULL)
ORDER BY run DESC;

-- name: move_reports
UPDATE run SET report = $new || report[length($old) + 1:] WHERE study = $study AND starts_with(report, $old);

-- name: outdated
-- Not the newest, a month's last, one that a promotion rests on, or one that today's method can't repeat.
SELECT report
FROM run
WHERE study = $study AND starts_with(report, 'reports/')
QUALIFY row_number() OVER (ORDER BY id DESC) > $kept
    AND id < max(id) OVER (PARTITION BY date_trunc('month', finished_at))
    AND id NOT IN (SELECT run FROM promotion WHERE run IS NOT NULL)
    AND (result ->> '$.provenance.method') = $method::VARCHAR;
