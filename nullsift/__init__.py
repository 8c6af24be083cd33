"""Which trading strategies really beat the benchmark once the whole search is paid for.

`check` gives a one-off answer. A `Study` keeps count of every trial, validates them on Prefect, and watches those that
go live. `audit` tests the search itself. `stats` has the statistics on their own.
"""

import lazy_loader

# The public names are in __init__.pyi. Each loads on first use, so that nobody waits for code they don't need.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
