"""Confidence intervals for a model's score, with measured coverage."""

from . import scorers
from ._api.compare import compare_estimators, compare_predictions
from ._api.comparison import Comparison
from ._api.estimates import bootstrap_estimates
from ._api.evaluator import BootstrapEvaluator
from ._api.functions import bootstrap_predictions, bootstrap_statistic
from ._api.result import BootstrapResult
from ._api.search import SimplestTied, bootstrap_search
from ._arrays.intervals import ConfidenceInterval
from ._arrays.schemes import BlockBootstrap, Bootstrap, GroupBootstrap, StratifiedBootstrap
from ._version import __version__
from ._views.displays import CurveDisplay, DistributionDisplay, ForestDisplay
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
