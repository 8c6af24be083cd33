-- The tables `night`, `night_status` and `night_alert`.

-- name: add
INSERT INTO night VALUES ($id, $now, $as_of, $seen, $changes, $problems, $headline, $report);

-- name: latest
SELECT id, seen, changes, problems FROM night ORDER BY id DESC LIMIT 1;

-- name: for_index
SELECT night, finished_at, as_of, headline, report FROM nights ORDER BY night DESC;

-- name: outdated
-- Not the newest, a month's last, or one on which something changed.
SELECT report
FROM night
QUALIFY id <= max(id) OVER () - $kept
    AND id < max(id) OVER (PARTITION BY date_trunc('month', finished_at))
    AND changes IN ('[]', lag(changes) OVER (ORDER BY id));

-- name: add_statuses
INSERT INTO night_status BY NAME SELECT $night AS night, * FROM incoming;

-- name: statuses
SELECT promotion, last_date, status, data_stopped, size, coalesce(alarms, '[]'), decayed_on IS NOT NULL
FROM night_status
QUALIFY night = max(night) OVER (PARTITION BY promotion);

-- name: add_alert
INSERT INTO night_alert VALUES ($night, $key, $event, $subject, $body);

-- name: alerts
SELECT key, event, subject, body FROM night_alert WHERE night > (SELECT max(id) FROM night) - $nights ORDER BY night, rowid;
