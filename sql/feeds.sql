-- The tables `feed`, `live_return` and `live_source`.

-- name: add
INSERT INTO feed SELECT coalesce(max(id), 0) + 1, $study, $now FROM feed RETURNING id;

-- name: last
SELECT coalesce(max(id), 0) FROM feed;

-- name: add_returns
INSERT INTO live_return SELECT $feed, role, name, date, value, was FROM incoming;

-- name: dates
SELECT DISTINCT date FROM live_return WHERE feed IN (SELECT id FROM feed WHERE study = $study) ORDER BY date;

-- name: last_dates
SELECT name, max(date) FROM live_return
WHERE role = 'strategy' AND feed IN (SELECT id FROM feed WHERE study = $study)
GROUP BY name;

-- name: returns
-- Every version, unsorted: the caller lets the latest stand, which is quicker than grouping.
SELECT wanted.row, date, value, feed, was IS NOT NULL AS restated
FROM live_return
JOIN (
    SELECT unnest($roles::VARCHAR[]) AS role, unnest($names::VARCHAR[]) AS name, unnest(range($count)) AS row
) AS wanted USING (role, name)
WHERE feed IN (SELECT id FROM feed WHERE study = $study) AND date >= $first;

-- name: restatements
SELECT study, role, name, period, count(DISTINCT date), min(date), arg_min(was, (date, feed)), arg_max(return, (-epoch(date), feed))
FROM restatements JOIN (SELECT name AS study, period FROM study) USING (study)
WHERE feed > $after AND feed <= $last
GROUP BY ALL
ORDER BY study, role, name;

-- name: set_source
INSERT INTO live_source SELECT coalesce(max(id), 0) + 1, $study, $settings FROM live_source;

-- name: source
SELECT settings FROM live_source WHERE study = $study ORDER BY id DESC LIMIT 1;

-- name: to_pull
SELECT study
FROM (FROM live_source QUALIFY id = max(id) OVER (PARTITION BY study))
WHERE settings IS NOT NULL AND study IN (SELECT study FROM live_strategies WHERE retired_at IS NULL)
ORDER BY study;
