-- Every failure that a recorder logged, counted or not, so that a search which is stored in parts counts as a whole.
CREATE TABLE logged_failure (
    search VARCHAR NOT NULL,
    entry VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    parameters VARCHAR
);

-- Trials whose stored returns a sweep `revised`, and values of the benchmark, factors or cash that it `corrected`.
ALTER TABLE sweep ADD COLUMN revised BIGINT DEFAULT 0;
ALTER TABLE sweep ADD COLUMN corrected BIGINT DEFAULT 0;

-- A copy that is stored `again` has empty lists, and the `digest` of the row that has them.
-- A `complete` one has every date of the study's copies before it, which then need not be read.
ALTER TABLE reference ADD COLUMN digest BLOB;
ALTER TABLE reference ADD COLUMN again BOOLEAN;
ALTER TABLE reference ADD COLUMN complete BOOLEAN;

CREATE TABLE trial_retraction (
    revision BIGINT NOT NULL,
    trial BIGINT NOT NULL,
    reason VARCHAR NOT NULL
);

ALTER TABLE study ADD COLUMN archived_at TIMESTAMP;

CREATE TABLE renaming (
    study VARCHAR NOT NULL,
    was VARCHAR NOT NULL,
    renamed_at TIMESTAMP NOT NULL
);

-- Each rewriting of the file, with the number of writes since the one before.
CREATE TABLE compaction (writes BIGINT NOT NULL);

CREATE OR REPLACE VIEW sweeps AS
SELECT
    made.study, sweep.number AS sweep, sweep.revision, made.made_at AS added_at,
    new, extended, unkept, failed, note, sweep.reason,
    -- Not a left join: where it can tell that one is empty, DuckDB 2.0.1 gets sums over this view wrong.
    EXISTS (
        FROM revision AS opening
        WHERE opening.study = made.study AND opening.kind = 'holdout' AND opening.id < made.id
    ) AS holdout_known,
    retraction.reason AS retracted, revised, corrected
FROM sweep
JOIN revision AS made ON made.id = sweep.revision
LEFT JOIN retraction ON retraction.sweep = sweep.revision;

CREATE OR REPLACE VIEW trials AS
SELECT
    study, sweeps.sweep, trial.id, label AS strategy, name, parameters, failure,
    coalesce(trial_retraction.reason, retracted) AS retracted
FROM trial
JOIN sweeps ON sweeps.revision = trial.sweep
LEFT JOIN trial_retraction ON trial_retraction.trial = trial.id;

-- A later piece's return for a date is a revision of an earlier one's.
CREATE VIEW return_versions AS
SELECT * FROM (
    SELECT
        trials.study, strategy, sweeps.sweep,
        unnest(block.dates[1:block.unsealed]) AS date,
        unnest(piece.returns[1:block.unsealed]) AS return
    FROM piece
    JOIN block ON block.id = piece.block
    JOIN sweeps ON sweeps.revision = block.sweep
    JOIN trials ON trials.id = piece.trial
    WHERE sweeps.retracted IS NULL AND trials.retracted IS NULL
)
WHERE NOT isnan(return);

-- Only studies with revisions pay for the grouping.
CREATE OR REPLACE VIEW returns AS
SELECT study, strategy, date, return FROM return_versions WHERE study NOT IN (SELECT study FROM sweeps WHERE revised > 0)
UNION ALL
SELECT study, strategy, date, arg_max(return, sweep)
FROM return_versions WHERE study IN (SELECT study FROM sweeps WHERE revised > 0)
GROUP BY study, strategy, date;

CREATE OR REPLACE VIEW studies AS
SELECT
    name AS study, created_at, period AS frequency,
    coalesce(counted.sweeps, 0) AS sweeps,
    coalesce(counted.strategies, 0) - coalesce(taken.out, 0) AS strategies,
    coalesce(counted.trials, 0) AS trials,
    planned.plan, planned.amendments, changed.holdout_opened_at, changed.changed_at,
    archived_at IS NULL AND changed.revision > coalesce(verdicts.revision, 0) AS needs_validation,
    verdicts.run, verdicts.verdict, verdicts.report, archived_at,
    (SELECT coalesce(list(was ORDER BY renamed_at), []) FROM renaming WHERE renaming.study = name) AS former_names
FROM study
JOIN (
    SELECT study, arg_max(plan, revision) AS plan, count(*) - 1 AS amendments FROM plans GROUP BY study
) AS planned ON planned.study = name
JOIN (
    SELECT
        study, max(id) AS revision, max(made_at) AS changed_at,
        max(made_at) FILTER (kind = 'holdout') AS holdout_opened_at
    FROM revision GROUP BY study
) AS changed ON changed.study = name
LEFT JOIN (
    SELECT
        study, count(*) AS sweeps,
        (sum(new) FILTER (retracted IS NULL))::BIGINT AS strategies,
        sum(new + unkept + failed)::BIGINT AS trials
    FROM sweeps GROUP BY study
) AS counted ON counted.study = name
LEFT JOIN (
    SELECT study, count(*) AS out
    FROM trial_retraction JOIN trial ON trial.id = trial_retraction.trial JOIN sweeps ON sweeps.revision = trial.sweep
    WHERE retracted IS NULL
    GROUP BY study
) AS taken ON taken.study = name
LEFT JOIN verdicts ON verdicts.study = name;
