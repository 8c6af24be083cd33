-- The tables `study`, `renaming` and `revision`.

-- name: create
INSERT INTO study (name, created_at) VALUES ($study, $now);

-- name: find
SELECT period, periods_per_year, zoned, (SELECT max(id) FROM revision WHERE study = $study)
FROM study
WHERE name = $study;

-- name: names
SELECT name FROM study;

-- name: set_frequency
UPDATE study SET period = $period, periods_per_year = $periods_per_year, zoned = $zoned WHERE name = $study;

-- name: all
SELECT *, (SELECT max(finished_at) FROM night) AS last_night_at FROM studies ORDER BY study;

-- name: for_index
SELECT
    study, trials, needs_validation, verdict,
    (SELECT champion FROM verdicts WHERE verdicts.study = studies.study) AS champion,
    (SELECT count(*) FROM live_strategies WHERE live_strategies.study = studies.study AND status <> 'retired') AS live
FROM studies
WHERE archived_at IS NULL
ORDER BY study;

-- name: set_archived
UPDATE study SET archived_at = $at WHERE name = $study AND (archived_at IS NULL) <> ($at::TIMESTAMP IS NULL);

-- name: note_renaming
INSERT INTO renaming VALUES ($study, $study, $now);

-- name: tables
SELECT table_name, column_name
FROM duckdb_columns() JOIN (SELECT table_oid FROM duckdb_tables() WHERE database_name = current_database()) USING (table_oid)
WHERE database_name = current_database() AND (column_name = 'study' OR (table_name, column_name) = ('study', 'name'));

-- name: revise
INSERT INTO revision SELECT coalesce(max(id), 0) + 1, $study, $now, $kind FROM revision RETURNING id;

-- name: made_at
SELECT made_at FROM revision WHERE id = $revision;

-- name: next_revision
SELECT coalesce(max(id), 0) + 1 FROM revision;
