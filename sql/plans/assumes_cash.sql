SELECT count(*) > 0 FROM assumed_cash WHERE study = $study
