PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs kernels

demo: .venv/installed
	$(BIN)/nullsift demo

# The idle threads of BLAS spin, on cores that the other worker needs.
test: .venv/installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-dev
	$(BIN)/mkdocs build

# Compiles them once, where the tests' processes would each do it.
kernels: .venv/installed-dev
	$(BIN)/python -c "import nullsift, numpy; nullsift.check(numpy.random.default_rng(0).normal(0.002, 0.01, (999, 50)), 'zero')" & \
	$(BIN)/python -c "from nullsift import stats; [f([1.0], [1.0], 0) for f in (stats.alarms, stats.sizing, stats.periods_to_decide)]; stats.e_values([1.0], [1.0])" && wait $$!

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
