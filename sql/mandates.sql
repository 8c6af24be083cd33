-- The tables `mandate` and `annotation`.

-- name: add
INSERT INTO mandate VALUES ($revision, $settings);

-- name: in_force
SELECT arg_max(settings, id) FROM mandate JOIN revision ON revision.id = mandate.revision
WHERE study = $study AND id <= $revision;

-- name: annotate
INSERT INTO annotation SELECT $revision, trial, parameters FROM incoming;
