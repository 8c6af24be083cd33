-- Trials' returns in the table `piece`, and the date indexes that they share in `block`.

-- name: add_index
INSERT INTO block
SELECT (SELECT coalesce(max(id), 0) + 1 FROM block), $sweep, $unsealed, dates
FROM incoming
RETURNING id;

-- name: indexes
SELECT id, sweep, dates FROM block WHERE sweep IN (SELECT unnest($sweeps::BIGINT[])) ORDER BY id;

-- name: last_date
-- Sealed and retracted periods too: whoever chose a strategy may have seen them. Nobody has seen the future.
SELECT max(list_max([date FOR date IN dates IF date < $end]))
FROM block JOIN revision ON revision.id = block.sweep
WHERE study = $study;

-- name: times_of_day
SELECT DISTINCT DATE '1970-01-01' + date::TIME AS date
FROM (SELECT unnest(dates) AS date FROM block JOIN revision ON revision.id = block.sweep WHERE study = $study);

-- name: add
INSERT INTO piece SELECT trial, $block, given, unsealed, returns, turnover, closed FROM incoming;

-- name: closed
SELECT coalesce(list(DISTINCT trial), []) FROM piece WHERE closed AND block IN (SELECT unnest($blocks::BIGINT[]));

-- name: spans
SELECT block, min(trial), max(trial) FROM piece WHERE block IN (SELECT unnest($blocks::BIGINT[])) GROUP BY block;

-- name: returns
-- The range lets DuckDB skip the row groups of other trials.
SELECT trial, returns FROM piece WHERE block = $block AND trial BETWEEN $first AND $last;

-- name: turnover
SELECT trial, turnover
FROM piece
WHERE block = $block AND trial BETWEEN $first AND $last AND turnover IS NOT NULL;

-- name: look_up_returns
-- With any other condition DuckDB would not use the index.
SELECT block, trial, returns FROM piece WHERE trial IN $trials;

-- name: look_up_turnover
SELECT block, trial, turnover FROM piece WHERE trial IN $trials;

-- name: stamps
SELECT block.id, made_at
FROM block JOIN revision ON revision.id = block.sweep
WHERE block.id IN (SELECT unnest($blocks::BIGINT[]))
ORDER BY block.id;
