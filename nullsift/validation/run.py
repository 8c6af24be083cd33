"""Every stage in order, in this process."""

from nullsift.validation.champion import contest
from nullsift.validation.diagnostics.stage import diagnose
from nullsift.validation.findings import Findings
from nullsift.validation.marginals import survey
from nullsift.validation.resampling import resample
from nullsift.validation.tiers import confirm, screen
from nullsift.validation.universe import Universe
from nullsift.validation.verdict import decide


def run(universe: Universe) -> Findings:
    surveyed = survey(universe)
    resampled = resample(universe, surveyed)
    p_bh, p_holm = screen(universe, surveyed), confirm(universe, surveyed, resampled)
    contested = contest(universe, surveyed, resampled)
    findings = decide(universe, surveyed, resampled, p_bh, p_holm, contested)
    return diagnose(findings, universe, surveyed, resampled, contested)
