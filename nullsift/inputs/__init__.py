"""Users' files and frames to one checked panel. `reading.read` is the way in. In the order of its work:

1. From a source to a `table` of cells: `files` and `sources` choose among the `formats`.
2. From cells to series: `layout` finds the `columns`, reads `dates` and `cells`, and `shapes` them by date.
3. From series to returns: `values` converts them, and `costs` takes off trading.
4. From returns to a sweep: `sweeps` adds the `benchmark` and other `outside` series, by `calendars` and `compounding`.

`options`, `limits`, `spacing` and `units` only refuse. `p_values` reads for `nullsift adjust`.
"""
