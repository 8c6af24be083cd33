-- Opening the store, and its schema version.

-- name: attach
-- A row group is held in memory while it is written, and each of these rows is a whole series.
-- The format is that of the oldest DuckDB that nullsift accepts, whichever one writes the file.
ATTACH $path AS nullsift (TYPE duckdb, READ_ONLY $read_only, ROW_GROUP_SIZE 2048, STORAGE_VERSION 'v2.0.0');

-- name: use
USE nullsift;

-- name: checkpoint
CHECKPOINT nullsift;

-- name: detach
DETACH nullsift;

-- name: is_new
SELECT count(*) = 0 FROM duckdb_tables() WHERE database_name = current_database();

-- name: version
SELECT version FROM schema_version;

-- name: set_version
UPDATE schema_version SET version = $version;

-- name: writes
-- Those since the file was last rewritten.
SELECT (SELECT count(*) FROM revision) + (SELECT count(*) FROM run) + (SELECT count(*) FROM feed)
    + (SELECT count(*) FROM night) - (SELECT coalesce(sum(writes), 0) FROM compaction);

-- name: note_compaction
INSERT INTO compaction VALUES ($writes);

-- name: attach_copy
ATTACH $path AS copy (TYPE duckdb, READ_ONLY false, ROW_GROUP_SIZE 2048, STORAGE_VERSION 'v2.0.0');

-- name: copy
COPY FROM DATABASE nullsift TO copy;

-- name: checkpoint_copy
CHECKPOINT copy;

-- name: detach_copy
DETACH copy;

-- name: tables
SELECT table_name FROM duckdb_tables() WHERE database_name = current_database();

-- name: read_metadata
SELECT count(*) FROM pragma_storage_info($table);

-- name: metadata_blocks
-- Three headers of 4 KiB come first.
SELECT 3 * 4096 + block_id * block_size
FROM pragma_metadata_info(), pragma_database_size()
WHERE database_name = current_database();
