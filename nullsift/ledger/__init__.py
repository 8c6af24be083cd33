"""What a study has on record: its sweeps and their trials, its plans, its holdout and its runs."""
