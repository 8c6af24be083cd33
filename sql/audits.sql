-- The tables `audit` and `audit_trial`.

-- name: add
INSERT INTO audit VALUES ($revision, $identity, $plan, $findings);

-- name: add_trials
INSERT INTO audit_trial SELECT $revision, trial, p, refutes, cleared, look_ahead FROM incoming;

-- name: of_study
SELECT revision, identity, plan, findings
FROM audit JOIN revision ON revision.id = audit.revision
WHERE study = $study AND id <= $revision
ORDER BY id;

-- name: trials
SELECT id, sweep, p, refutes, cleared, look_ahead
FROM audit_trial JOIN trial ON trial.id = audit_trial.trial
WHERE revision = $revision
ORDER BY id;
