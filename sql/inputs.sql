-- On a user's own DuckDB file.

-- name: tables
SELECT if(table_schema = 'main', table_name, table_schema || '.' || table_name) AS name
FROM information_schema.tables
WHERE table_catalog = current_database()
ORDER BY name;
