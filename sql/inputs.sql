-- On a user's own DuckDB file.

-- name: tables
SELECT if(table_schema = 'main', table_name, table_schema || '.' || table_name) AS name
FROM information_schema.tables
WHERE table_catalog = current_database()
ORDER BY name;

-- name: search_path
-- Where the files that a query names are looked for.
SET file_search_path = $folder;

-- name: in_utc
-- Otherwise times with a zone, and the days that a query makes of them, would follow the machine's zone.
SET TimeZone = 'UTC';
