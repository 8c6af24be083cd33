"""How to repeat a one-off check: as a command, or as a call where some of its data came from Python."""

import shlex
from typing import Any

from nullsift.mandate import Mandate
from nullsift.plan import IN_PYTHON
from nullsift.validation.findings import Findings


def command(findings: Findings) -> str:
    plan, mandate = findings.plan, findings.mandate
    options: dict[str, Any] = {"trials": findings.trials, **vars(plan)}
    options |= {name: value for name, value in vars(mandate).items() if value != getattr(Mandate, name)}
    if plan.metric:
        options["kind"] = options.pop("measure")
    options = {name: value for name, value in options.items() if value is not None}
    if frames := [name for name, value in options.items() if IN_PYTHON.fullmatch(str(value))]:
        keywords = (f"{name}={name if name in frames else repr(value)}" for name, value in options.items())
        return f"nullsift.check(returns, {', '.join(keywords)})"
    flags = (
        f"--{name.replace('_', '-')}{'=' if str(value)[:1] == '-' else ' '}{shlex.quote(str(value))}"
        for name, value in options.items()
    )
    return f"nullsift check FILE... {' '.join(flags)}"
