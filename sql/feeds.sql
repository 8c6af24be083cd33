-- The tables `feed`, `live_return` and `live_source`.

-- name: add
INSERT INTO feed (id, study, fed_at, zoned) SELECT coalesce(max(id), 0) + 1, $study, $now, $zoned FROM feed RETURNING id;

-- name: undo
UPDATE feed SET undone_at = $now, undone_because = $reason WHERE id = $feed AND undone_at IS NULL;

-- name: undone
SELECT id, study, undone_because FROM feed WHERE undone_at IS NOT NULL ORDER BY id;

-- name: listed
SELECT * EXCLUDE (study) FROM feeds WHERE study = $study ORDER BY feed;

-- name: zoned
SELECT any_value(zoned) FROM feed WHERE study = $study AND undone_at IS NULL;

-- name: last
SELECT coalesce(max(id), 0) FROM feed;

-- name: add_returns
INSERT INTO live_return SELECT $feed, role, name, date, value, was FROM incoming;

-- name: dates
SELECT DISTINCT date FROM live_return WHERE feed IN (SELECT id FROM feed WHERE study = $study AND undone_at IS NULL) ORDER BY date;

-- name: last_dates
SELECT name, max(date) FROM live_return
WHERE role = 'strategy' AND date < $end AND feed IN (SELECT id FROM feed WHERE study = $study AND undone_at IS NULL)
GROUP BY name;

-- name: returns
-- Every version, unsorted: the caller lets the latest stand, which is quicker than grouping.
SELECT wanted.row, date, value, feed
FROM live_return
JOIN (
    SELECT unnest($roles::VARCHAR[]) AS role, unnest($names::VARCHAR[]) AS name, unnest(range($count)) AS row
) AS wanted USING (role, name)
WHERE feed IN (SELECT id FROM feed WHERE study = $study AND undone_at IS NULL) AND date >= $first;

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
