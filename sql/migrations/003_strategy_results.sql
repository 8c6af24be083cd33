-- A run's strategies.csv. `rank` is the row's place, strongest first. Runs of earlier schemas have no rows.
CREATE TABLE run_strategy (
    run BIGINT NOT NULL,
    rank BIGINT NOT NULL,
    strategy VARCHAR NOT NULL,
    status VARCHAR NOT NULL,
    periods BIGINT NOT NULL,
    mean_excess DOUBLE,
    information_ratio DOUBLE,
    t DOUBLE,
    p DOUBLE NOT NULL,
    p_bh DOUBLE NOT NULL,
    p_holm DOUBLE NOT NULL,
    p_romano_wolf DOUBLE NOT NULL,
    note VARCHAR,
    shrunken_information_ratio DOUBLE,
    information_ratio_lower_bound DOUBLE
);

CREATE VIEW strategy_results AS
SELECT study, run_strategy.*, run IN (SELECT run FROM verdicts) AS latest
FROM run_strategy JOIN (SELECT id AS run, study FROM run) USING (run);
