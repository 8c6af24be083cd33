-- The table `reference`: benchmarks, factors, cash and books.

-- name: add
INSERT INTO reference
SELECT $revision, $role, $label, $reading, if(again, [], dates), if(again, [], returns), $digest, again, $complete, $names
FROM incoming, (SELECT count(*) > 0 AS again FROM reference WHERE digest = $digest);

-- name: copies
-- From the last complete one on.
SELECT reading, coalesce(names, []), coalesce(holder.row, reference.rowid) AS row
FROM reference
LEFT JOIN (SELECT digest, rowid AS row FROM reference WHERE NOT again) AS holder USING (digest)
WHERE revision IN (SELECT unnest($revisions::BIGINT[])) AND role = $role AND label = $label
QUALIFY revision >= coalesce(max(revision) FILTER (complete) OVER (), 0)
ORDER BY revision;

-- name: last_book
SELECT max(id) FROM reference JOIN revision ON revision.id = reference.revision
WHERE study = $study AND id <= $revision AND role = 'book';

-- name: values
SELECT rowid AS row, dates, returns
FROM reference
WHERE rowid BETWEEN list_min($rows::BIGINT[]) AND list_max($rows::BIGINT[]) AND list_contains($rows::BIGINT[], rowid);
