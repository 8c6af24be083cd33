-- The table `trial`.

-- name: add
INSERT INTO trial SELECT id, $sweep, name, label, parameters, failure FROM incoming;

-- name: last
SELECT coalesce(max(id), 0) FROM trial;

-- name: of_sweeps
SELECT id, label, parameters
FROM trial
WHERE sweep IN (SELECT unnest($sweeps::BIGINT[])) AND failure IS NULL
ORDER BY id;

-- name: names
SELECT id, name FROM trial WHERE id IN (SELECT unnest($trials::BIGINT[]));

-- name: known
SELECT trial.id, trial.sweep, name, label, given
FROM trial
JOIN revision ON revision.id = trial.sweep
JOIN piece ON piece.trial = trial.id
WHERE study = $study
ORDER BY trial.id;

-- name: failed
SELECT name, parameters FROM trials WHERE study = $study AND failure IS NOT NULL;

-- name: copies
WITH latest AS (
    SELECT trial.id, label, arg_max(piece.unsealed, piece.block) AS digest
    FROM trial
    JOIN piece ON piece.trial = trial.id
    JOIN block ON block.id = piece.block
    WHERE trial.sweep IN (SELECT unnest($sweeps::BIGINT[])) AND block.sweep IN (SELECT unnest($sweeps::BIGINT[]))
    GROUP BY trial.id, label
),
originals AS (
    SELECT digest, min(id) AS id, arg_min(label, id) AS label FROM latest GROUP BY digest HAVING count(*) > 1
)
SELECT latest.label, originals.label, count(*) OVER ()
FROM latest JOIN originals ON originals.digest = latest.digest AND originals.id < latest.id
ORDER BY latest.id
LIMIT $listed;
