"""Audits of invented searches on invented markets: python -m benchmarks.audits [RUNS] [PART ...]"""
