"""Prefect tasks: one decorated function for each step."""

import nullsift.runtime  # noqa: F401  (switches Prefect's telemetry off before any task imports it)
