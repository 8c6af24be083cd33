-- An audit of a search is a revision of the kind `audit`. `identity` digests the search, the prices and what came of
-- them. `plan` and `findings` are JSON.
CREATE TABLE audit (
    revision BIGINT NOT NULL,
    identity VARCHAR NOT NULL,
    plan VARCHAR NOT NULL,
    findings VARCHAR NOT NULL
);

-- The stored trials that an audit reproduced.
CREATE TABLE audit_trial (
    revision BIGINT NOT NULL,
    trial BIGINT NOT NULL,
    p DOUBLE NOT NULL,
    refutes BOOLEAN NOT NULL,
    cleared BOOLEAN NOT NULL,
    look_ahead VARCHAR
);

CREATE VIEW audits AS
SELECT
    study, revision, made_at,
    findings ->> 'search' AS search,
    findings ->> 'verdict' AS verdict,
    (findings ->> 'p')::DOUBLE AS p,
    (findings ->> 'reproduced')::BIGINT AS reproduced,
    findings ->> 'source_fingerprint' AS source_fingerprint,
    findings ->> 'prices_fingerprint' AS prices_fingerprint,
    findings
FROM audit JOIN revision ON revision.id = audit.revision;
