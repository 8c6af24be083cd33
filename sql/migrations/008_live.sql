-- `zoned` says whether an intraday feed's times had a zone. An undone feed keeps its rows, which no longer count.
ALTER TABLE feed ADD COLUMN zoned BOOLEAN;
ALTER TABLE feed ADD COLUMN undone_at TIMESTAMP;
ALTER TABLE feed ADD COLUMN undone_because VARCHAR;

-- Beside the excess returns in `history`: the strategy's own, and the benchmark's. Earlier promotions have neither.
ALTER TABLE promotion ADD COLUMN own_history DOUBLE[];
ALTER TABLE promotion ADD COLUMN benchmark_history DOUBLE[];

-- `alarms` is JSON.
ALTER TABLE night_status ADD COLUMN action VARCHAR;
ALTER TABLE night_status ADD COLUMN size DOUBLE;
ALTER TABLE night_status ADD COLUMN forecast DOUBLE;
ALTER TABLE night_status ADD COLUMN decayed_on TIMESTAMP;
ALTER TABLE night_status ADD COLUMN alarms VARCHAR;

-- Each name that a live strategy was given. `strategy` stays its label in the study, as in every other table.
CREATE TABLE live_name (
    id BIGINT NOT NULL,
    study VARCHAR NOT NULL,
    strategy VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    renamed_at TIMESTAMP NOT NULL
);

CREATE VIEW live_names AS
SELECT study, strategy AS trial, name, renamed_at, id = max(id) OVER (PARTITION BY study, strategy) AS current
FROM live_name;

CREATE OR REPLACE VIEW live_strategies AS
SELECT
    promotion.study, coalesce(live_names.name, strategy) AS strategy, id AS promotion,
    CASE WHEN retired_at IS NULL THEN coalesce(status, 'watching') ELSE 'retired' END AS status,
    coalesce(data_stopped, false) AS data_stopped,
    promoted_at, live_from, verdict AS verdict_at_promotion, standing AS status_at_promotion, run, claim,
    night, coalesce(periods, 0) AS periods, last_date, information_ratio, proof, decay,
    retired_at, reason AS retired_because, promotion.strategy AS trial,
    CASE WHEN retired_at IS NULL THEN action END AS action, CASE WHEN retired_at IS NULL THEN size END AS size, forecast
FROM promotion
LEFT JOIN live_names ON current AND live_names.study = promotion.study AND trial = strategy
LEFT JOIN retirement ON retirement.promotion = promotion.id
LEFT JOIN (
    FROM night_status QUALIFY night = max(night) OVER (PARTITION BY promotion)
) AS latest ON latest.promotion = promotion.id;

CREATE OR REPLACE VIEW live_statuses AS
SELECT
    night, as_of, study, strategy, promotion, status, data_stopped, periods, last_date, information_ratio, proof, decay,
    action, size, forecast, decayed_on, alarms
FROM night_status
JOIN night ON night.id = night_status.night
JOIN (SELECT study, strategy, promotion FROM live_strategies) USING (promotion);

CREATE VIEW fed_returns AS
SELECT feed.study, role, coalesce(live_names.name, live_return.name) AS name, date, was, value AS return, feed, fed_at, undone_at
FROM live_return
JOIN feed ON feed.id = live_return.feed
LEFT JOIN live_names ON current AND role = 'strategy' AND live_names.study = feed.study AND trial = live_return.name;

CREATE OR REPLACE VIEW live_returns AS
SELECT study, role, name, date, arg_max(return, feed) AS return FROM fed_returns WHERE undone_at IS NULL GROUP BY ALL;

CREATE OR REPLACE VIEW restatements AS
SELECT * EXCLUDE (undone_at) FROM fed_returns WHERE was IS NOT NULL AND undone_at IS NULL;

CREATE VIEW feeds AS
SELECT
    study, id AS feed, fed_at, count(*) AS returns, count(was) AS restated, min(date) AS first_date,
    max(date) AS last_date, undone_at, undone_because
FROM feed JOIN live_return ON live_return.feed = feed.id
GROUP BY ALL;
