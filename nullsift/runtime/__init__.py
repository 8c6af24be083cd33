"""What runs flows on this machine. Prefect schedules, queues, starts and cancels runs; each module adds what it lacks.

`server`, `embedded`  Prefect's own ephemeral server outlives a kill, races in its migrations and has no scheduler.
`processes`           Its runner's processes outlive a kill too.
`recovery`            It leaves a killed run `Running` for ever.
`served`              Its concurrency limits are for a whole deployment, and drop or queue a trigger without merging it.
`serve`, `address`    The life of `nullsift serve`, and how commands find it.
`execution`           A flow in a command's own process, on threads or on a Dask `cluster`.
`crew`, `helper`      Its process pool can't end a user's search that hangs, as these do, and `deadlines` does here.
`rehearsal`           Its server takes seconds to start, in which the kernels load, with a `compiler` at first.
`inbox`, `alerts`     Sweeps that arrive as files, and news that goes out, under the workspace's `settings`.
"""

import os
from pathlib import Path

# Prefect reads these when it is imported, and reports usage unless told not to.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
os.environ.setdefault("PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS", "false")
# It also wants a home folder. Unlike Path's, this expansion does not raise for an account that has none.
PREFECTS_HOME = os.path.expanduser("~/.prefect")  # noqa: PTH111
if not os.access(PREFECTS_HOME, os.R_OK) and not os.access(Path(PREFECTS_HOME).parent, os.W_OK):
    os.environ.setdefault("PREFECT_HOME", os.devnull)
