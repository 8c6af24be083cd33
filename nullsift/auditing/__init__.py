"""Auditing the search itself. `pipeline` has the order of the work.

`frames`, `prices` and `assets` understand the user's table, and `markets` makes others like it. `subject` calls the
search on one, `outputs` reads its returns, and `scoring` finds its champion against the benchmark of the `case`.
`replays` ranks the real champion. `look_ahead` reasons from `probes`, which allow for the returns' `dating`.
`tracing` and `conclusions` put it all in words.
"""
