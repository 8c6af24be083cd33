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
