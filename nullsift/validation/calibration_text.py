"""A calibration as plain text."""

from typing import TYPE_CHECKING

from nullsift.figures import counted, figure
from nullsift.validation.findings import POWER

if TYPE_CHECKING:
    from nullsift.validation.calibration import Calibration

TIER_NAMES = {
    "screened": "BH screen",
    "confirmed": "Holm",
    "romano_wolf": "Romano-Wolf",
    "spa": "SPA",
    "supported": "supported",
}
# A rate this many standard errors above its promise is unlikely to be simulation noise.
CLEARLY = 2.5


def calibration_summary(found: "Calibration") -> str:
    broken = [TIER_NAMES[row.tier] for row in found.false_alarms if row.rate > row.promised + CLEARLY * row.error]
    detectable = found.detectable["supported"]
    lines = [
        f"On these returns, false alarms are more common than promised for: {', '.join(broken)}."
        if broken
        else "On these returns, every tier keeps its promise.",
        f"The smallest information ratio that would be supported {figure(POWER, 'level')} of the time is "
        + (f"about {figure(detectable, 'ratio')}." if detectable else "above the largest that was planted."),
        "",
        _row(f"No edge, {counted(found.simulations, 'run', 'runs')}", list(TIER_NAMES.values())),
        _row("  false alarms", [f"{row.rate:.1%}" for row in found.false_alarms]),
        _row("  promised, at most", [f"{row.promised:.1%}" for row in found.false_alarms]),
        _row("  simulation error", [f"±{row.error:.1%}" for row in found.false_alarms]),
        "One real edge, found",
        *(
            _row(
                f"  information ratio {figure(row.information_ratio, 'ratio')}",
                [f"{x:.0%}" for x in row.found.values()],
            )
            for row in found.power
        ),
        _row("Smallest detectable ratio", [figure(ratio, "ratio") for ratio in found.detectable.values()]),
    ]
    if found.sampled < found.strategies:
        lines += [
            "",
            f"A random {found.sampled:,} of the {found.strategies:,} testable strategies were simulated. "
            f"Planted edges paid for all {found.trials:,} trials.",
        ]
    return "\n".join(lines)


def _row(label: str, cells: list[str]) -> str:
    return f"{label:27}" + "".join(f"{cell:>13}" for cell in cells)
