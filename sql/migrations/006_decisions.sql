-- What a study's decisions are asked for. `settings` is JSON, and the latest row is in force.
CREATE TABLE mandate (
    revision BIGINT NOT NULL,
    settings VARCHAR NOT NULL
);

-- All of a trial's parameters, as JSON, once more were given for it.
CREATE TABLE annotation (
    revision BIGINT NOT NULL,
    trial BIGINT NOT NULL,
    parameters VARCHAR NOT NULL
);

-- The series of a benchmark that has one for each asset. The role may also be `book`.
ALTER TABLE reference ADD COLUMN names VARCHAR[];

-- A portfolio's own return is `member_weights` times those of its `members`, which were given as `member_names`.
-- Under --benchmark-by, `assets` has the benchmark of each member, or of the one strategy, and each has a weight.
ALTER TABLE promotion ADD COLUMN members VARCHAR[];
ALTER TABLE promotion ADD COLUMN member_names VARCHAR[];
ALTER TABLE promotion ADD COLUMN member_weights DOUBLE[];
ALTER TABLE promotion ADD COLUMN assets VARCHAR[];

-- `parameters` is JSON, with a key for each of the table's last columns.
ALTER TABLE run_strategy ADD COLUMN in_confidence_set BOOLEAN;
ALTER TABLE run_strategy ADD COLUMN forecast DOUBLE;
ALTER TABLE run_strategy ADD COLUMN forecast_low DOUBLE;
ALTER TABLE run_strategy ADD COLUMN forecast_high DOUBLE;
ALTER TABLE run_strategy ADD COLUMN mean DOUBLE;
ALTER TABLE run_strategy ADD COLUMN volatility DOUBLE;
ALTER TABLE run_strategy ADD COLUMN max_drawdown DOUBLE;
ALTER TABLE run_strategy ADD COLUMN beta DOUBLE;
ALTER TABLE run_strategy ADD COLUMN bet BIGINT;
ALTER TABLE run_strategy ADD COLUMN weight DOUBLE;
ALTER TABLE run_strategy ADD COLUMN parameters VARCHAR;

CREATE OR REPLACE VIEW strategy_results AS
SELECT study, run_strategy.*, run IN (SELECT run FROM verdicts) AS latest
FROM run_strategy JOIN (SELECT id AS run, study FROM run) USING (run);
