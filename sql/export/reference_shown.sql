-- Benchmarks, factors and interest of a study with a holdout are withheld whole.
SELECT * REPLACE (CASE WHEN NOT sealed THEN returns END AS returns)
FROM (SELECT *, list_contains($revisions, revision) AS sealed FROM reference)
