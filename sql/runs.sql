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
SELECT study, run, finished_at, verdict, champion, trials, report FROM runs ORDER BY run DESC;
