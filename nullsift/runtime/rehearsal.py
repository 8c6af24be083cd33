"""A tiny validation, which loads the kernels and the templates while a command would only wait."""

import numpy as np

from nullsift.decision.pipeline import validate
from nullsift.plan import Plan
from nullsift.report.page import render
from nullsift.validation.simulation import simulated


def rehearse() -> None:
    series = np.random.default_rng(0).normal(0, 0.01, (8, 120))
    render(validate(simulated(series, Plan("zero", replications=100))))
