"""The two Prefect flows, and their deployments."""

import nullsift.runtime  # noqa: F401  (switches Prefect's telemetry off before any flow imports it)
