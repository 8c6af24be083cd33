-- The tables `trial`, `trial_retraction` and `logged_failure`.

-- name: add
INSERT INTO trial SELECT id, $sweep, name, label, parameters, failure FROM incoming;

-- name: last
SELECT coalesce(max(id), 0) FROM trial;

-- name: of_sweeps
SELECT id, label, name, sweep, coalesce(later, parameters) AS parameters
FROM trial
LEFT JOIN (
    SELECT trial AS id, arg_max(parameters, revision) AS later FROM annotation WHERE revision <= $revision GROUP BY trial
) USING (id)
WHERE sweep IN (SELECT unnest($sweeps::BIGINT[])) AND failure IS NULL AND id NOT IN (SELECT unnest($but::BIGINT[]))
ORDER BY id;

-- name: standing
SELECT id, label, name, sweep
FROM (SELECT *, strategy AS label FROM trials)
WHERE study = $study AND failure IS NULL AND retracted IS NULL
ORDER BY id;

-- name: retract
INSERT INTO trial_retraction VALUES ($revision, $trial, $reason);

-- name: retracted
SELECT trial.id, label, reason
FROM trial_retraction
JOIN revision ON revision.id = trial_retraction.revision
JOIN trial ON trial.id = trial_retraction.trial
WHERE study = $study AND revision.id <= $revision
ORDER BY revision.id;

-- name: names
SELECT id, name FROM trial WHERE id IN (SELECT unnest($trials::BIGINT[]));

-- name: known
SELECT trial.id, trial.sweep, name, label, parameters, given
FROM trial
JOIN revision ON revision.id = trial.sweep
JOIN piece ON piece.trial = trial.id
WHERE study = $study
-- Once returns have been revised, a series that was given before may differ from what is stored.
QUALIFY NOT $revised OR block = max(block) OVER (PARTITION BY trial.id)
ORDER BY trial.id;

-- name: log_failures
INSERT INTO logged_failure
SELECT search, entry, name, parameters::VARCHAR FROM incoming WHERE entry NOT IN (SELECT entry FROM logged_failure);

-- name: uncounted
-- A search's failures beyond the number that the study counts under the same name and parameters.
SELECT coalesce(list(entry), [])
FROM (
    SELECT *, row_number() OVER (PARTITION BY name, parameters ORDER BY rowid) AS repeat
    FROM logged_failure WHERE search = $search
) AS own
WHERE repeat > (
    SELECT count(*) FROM trials
    WHERE study = $study AND failure IS NOT NULL AND name = own.name AND parameters IS NOT DISTINCT FROM own.parameters
);

-- name: copies
WITH latest AS (
    SELECT trial.id, label, arg_max(piece.unsealed, piece.block) AS digest
    FROM trial
    JOIN piece ON piece.trial = trial.id
    JOIN block ON block.id = piece.block
    WHERE trial.sweep IN (SELECT unnest($sweeps::BIGINT[])) AND block.sweep IN (SELECT unnest($sweeps::BIGINT[]))
        AND trial.id NOT IN (SELECT unnest($but::BIGINT[]))
    GROUP BY trial.id, label
),
originals AS (
    SELECT digest, min(id) AS id, arg_min(label, id) AS label FROM latest GROUP BY digest HAVING count(*) > 1
)
SELECT latest.label, originals.label, count(*) OVER ()
FROM latest JOIN originals ON originals.digest = latest.digest AND originals.id < latest.id
ORDER BY latest.id
LIMIT $listed;
