-- Reading every table out, with what is sealed apart.

-- name: tables
SELECT table_name FROM duckdb_tables() WHERE database_name = current_database() AND table_name <> 'schema_version' ORDER BY ALL;

-- name: count
SELECT count(*) FROM query_table($name);

-- name: whole
FROM query_table($name);

-- name: last_piece
SELECT coalesce(max(rowid), 0) FROM piece;

-- name: piece_shown
-- `given` digests the sealed returns too.
SELECT
    piece.* REPLACE (
        CASE WHEN cut.id IS NULL THEN given END AS given,
        returns[1:coalesce(cut.unsealed, len(returns))] AS returns,
        turnover[1:coalesce(cut.unsealed, len(returns))] AS turnover
    ),
    cut.id IS NOT NULL AS sealed
FROM piece
LEFT JOIN (SELECT id, unsealed FROM block WHERE unsealed < len(dates)) AS cut ON cut.id = piece.block
WHERE piece.rowid BETWEEN $first AND $last;

-- name: piece_sealed
FROM piece
WHERE rowid BETWEEN $first AND $last AND block IN (SELECT id FROM block WHERE unsealed < len(dates));

-- name: sealed_revisions
SELECT coalesce(list(id), [])
FROM revision
WHERE study IN (SELECT study FROM plans WHERE (plan ->> 'holdout_from') IS NOT NULL);

-- name: reference_shown
-- Benchmarks, factors and interest of a study with a holdout are withheld whole.
SELECT * REPLACE (CASE WHEN NOT sealed THEN returns END AS returns, CASE WHEN NOT sealed THEN digest END AS digest)
FROM (SELECT *, list_contains($revisions, revision) AS sealed FROM reference);

-- name: reference_sealed
FROM reference WHERE list_contains($revisions, revision);

-- name: sequences
SELECT sequence_name, last_value FROM duckdb_sequences() WHERE database_name = current_database() ORDER BY ALL;

-- name: set_sequence
SELECT setval($name, $value);
