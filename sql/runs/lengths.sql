SELECT DISTINCT (result ->> 'periods')::BIGINT FROM run WHERE study = $study
