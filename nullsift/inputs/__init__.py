"""Users' files and frames to one checked panel. `reading.read` is the way in. In the order of its work:

1. From a source to a `table` of cells: `files` and `sources` choose among the `formats`.
2. From cells to series: `layout` finds the `columns` by their `headings`, cuts price `bars` down to their closes, reads
   `dates` on their `clocks` and `cells`, and `shapes` them by date and by their `labels`. `runs` tells reruns apart.
3. From series to returns: `values` converts them by their `meaning`, and `costs` takes off trading.
4. From returns to a sweep: `sweeps` reads the `benchmark` and other `outside` series, and `comparison` joins them, by
   `calendars`, `compounding`, `closures` and `shifts`.

`options`, `limits`, `spacing`, `plausibility` and `units` only refuse, and `wandering` tells levels from returns.
`p_values` reads for `nullsift adjust`.
"""
