"""Fits and tests."""

from algkron.counts.critical import CriticalPoint, CriticalPoints, critical_points
from algkron.counts.degrees import ed_degree, ml_degree
from algkron.inference.comparison import Comparison, compare
from algkron.inference.estimation import mle
from algkron.inference.fits import Fit, TableFit
from algkron.inference.gaussian import GaussianFit
from algkron.inference.hidden import LocalFit
from algkron.inference.loglinear import Estimate
from algkron.inference.networks import NetworkFit
from algkron.inference.testing import ExactTest, exact_test

__all__ = [
    "Comparison",
    "CriticalPoint",
    "CriticalPoints",
    "Estimate",
    "ExactTest",
    "Fit",
    "GaussianFit",
    "LocalFit",
    "NetworkFit",
    "TableFit",
    "compare",
    "critical_points",
    "ed_degree",
    "exact_test",
    "ml_degree",
    "mle",
]
