"""Confidence intervals for a model's score, with measured coverage."""

from . import scorers
from ._estimates import bootstrap_estimates
from ._evaluator import BootstrapEvaluator
from ._functions import bootstrap_predictions, compare_estimators, compare_predictions
from ._inference.intervals import ConfidenceInterval
from ._metrics.declaration import Metric
from ._report.curve_displays import CurveDisplay
from ._report.displays import DistributionDisplay, ForestDisplay
from ._resampling.schemes import BlockBootstrap, Bootstrap, GroupBootstrap, StratifiedBootstrap
from ._results import BootstrapResult, Comparison
from ._search import SimplestTied, bootstrap_search
from ._statistic import bootstrap_statistic
from ._version import __version__
from .exceptions import BootstrapWarning, RequirementError

__all__ = [
    "BlockBootstrap",
    "Bootstrap",
    "BootstrapEvaluator",
    "BootstrapResult",
    "BootstrapWarning",
    "Comparison",
    "ConfidenceInterval",
    "CurveDisplay",
    "DistributionDisplay",
    "ForestDisplay",
    "GroupBootstrap",
    "Metric",
    "RequirementError",
    "SimplestTied",
    "StratifiedBootstrap",
    "__version__",
    "bootstrap_estimates",
    "bootstrap_predictions",
    "bootstrap_search",
    "bootstrap_statistic",
    "compare_estimators",
    "compare_predictions",
    "scorers",
]
