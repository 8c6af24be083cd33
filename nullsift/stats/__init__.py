"""The statistics: arrays in, plain numbers or frozen results out.

Throughout, x is periods × strategies, and NaN means no observation.

- Each strategy alone: `measures` makes its series, `profile` describes it, and `marginal` tests it, with `dependence`
  and `crashes`.
- Searches that learn: `combinations` and `adaptation`, both on `directions`.
- Many p-values: `corrections` and `discoveries`.
- The best of a search: `superiority` (SPA), from `studentised` statistics and the `bootstrap`.
- Sharpe ratios: `sharpe`, `columns` and `shrinkage`.
- The search as a whole: `overfitting`, `folds`, `confidence_set` and `effective`.
- Live strategies: `evidence` and `status`.
- Groundwork: `arrays`, `threads`, and the compiled loops of `_kernels`.
"""

import lazy_loader

# The public names are in __init__.pyi. Each loads on first use, so that nobody waits for code they don't need.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
