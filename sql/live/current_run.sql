SELECT run.id, run.verdict, run.report, table_digest
FROM verdicts JOIN run ON run.id = verdicts.run
WHERE verdicts.study = $study AND verdicts.revision = $revision
    AND (run.result ->> '$.provenance.method')::INTEGER = $method
