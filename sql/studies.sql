-- The tables `study` and `revision`.

-- name: create
INSERT INTO study VALUES ($study, $now, NULL, NULL);

-- name: find
SELECT period, periods_per_year, (SELECT max(id) FROM revision WHERE study = $study)
FROM study
WHERE name = $study;

-- name: names
SELECT name FROM study;

-- name: set_frequency
UPDATE study SET period = $period, periods_per_year = $periods_per_year WHERE name = $study;

-- name: all
SELECT * FROM studies ORDER BY study;

-- name: for_index
SELECT
    study, trials, needs_validation, verdict,
    (SELECT champion FROM verdicts WHERE verdicts.study = studies.study) AS champion,
    (SELECT count(*) FROM live_strategies WHERE live_strategies.study = studies.study AND status <> 'retired') AS live
FROM studies
ORDER BY study;

-- name: revise
INSERT INTO revision SELECT coalesce(max(id), 0) + 1, $study, $now, $kind FROM revision RETURNING id;

-- name: next_revision
SELECT coalesce(max(id), 0) + 1 FROM revision;
