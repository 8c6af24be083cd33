-- The table `reference`: benchmarks, factors and cash.

-- name: add
INSERT INTO reference SELECT $revision, $role, $label, $reading, dates, returns FROM incoming;

-- name: of_study
SELECT reading, dates, returns
FROM reference
WHERE revision IN (SELECT unnest($revisions::BIGINT[])) AND role = $role AND label = $label
ORDER BY revision;
