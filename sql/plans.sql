-- The tables `plan`, `assumed_cash` and `holdout`.

-- name: add
INSERT INTO plan VALUES ($revision, $settings, $reason);

-- name: of_study
SELECT revision, made_at, reason, plan
FROM plans
WHERE study = $study AND revision <= $revision
ORDER BY revision;

-- name: assumes_cash
SELECT count(*) > 0 FROM assumed_cash WHERE study = $study;

-- name: open_holdout
INSERT INTO holdout VALUES ($revision, $answer);

-- name: holdout
SELECT answer FROM holdout JOIN revision ON revision.id = holdout.revision WHERE study = $study AND id <= $revision;
