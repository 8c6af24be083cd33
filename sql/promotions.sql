-- The tables `promotion`, `retirement` and `live_name`.

-- name: add
INSERT INTO promotion BY NAME
SELECT *, (SELECT coalesce(max(id), 0) FROM promotion) + row_number() OVER (ORDER BY strategy) AS id FROM incoming;

-- name: all
SELECT
    promotion.* EXCLUDE (history, own_history, benchmark_history) REPLACE (
        coalesce(members, []) AS members, coalesce(member_names, []) AS member_names,
        coalesce(member_weights, []) AS member_weights, coalesce(assets, []) AS assets
    ),
    retired_at, live_until, reason
FROM promotion LEFT JOIN retirement ON retirement.promotion = promotion.id
WHERE $study IS NULL OR study = $study
ORDER BY id;

-- name: histories
SELECT id, history, own_history, benchmark_history FROM promotion WHERE study = $study;

-- name: rename
INSERT INTO live_name SELECT coalesce(max(id), 0) + 1, $study, $strategy, $name, $now FROM live_name;

-- name: names
SELECT study, strategy, list(name ORDER BY id) FROM live_name GROUP BY ALL;

-- name: listed
SELECT * FROM live_strategies ORDER BY study, list_position(['decayed', 'stale', 'proven', 'watching'], status), strategy, promotion;

-- name: retire
INSERT INTO retirement
SELECT id, $now, (
    SELECT max(date)
    FROM live_return JOIN feed ON feed.id = live_return.feed
    WHERE feed.study = promotion.study AND role = 'strategy' AND date >= live_from AND undone_at IS NULL
        AND (live_return.name = strategy OR list_contains(members, live_return.name))
), $reason
FROM promotion
WHERE id IN (SELECT unnest($promotions::BIGINT[]));
