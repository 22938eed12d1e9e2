"""Predictions on disk, filed under the run's inputs and under what a fresh fit answers.

Code cannot be compared from one run to the next, but its behaviour can. An edit that changes
the answers changes the key, so stale predictions are never found.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable
from types import FunctionType, SimpleNamespace
from typing import Any

import joblib
import numpy as np
from sklearn.base import BaseEstimator

from .._data.responses import PredictedRows, every_response
from .._metrics.weighted import methods_of, names_of, score_once
from .._predictions.store import Fit
from .learner import Fitted
from .plan import Plan


def _predicted(key: Any, predict: Callable[[], Fit]) -> Fit:
    return predict()


def fetch(memory: Any, key: Any, predict: Callable[[], Fit]) -> Fit:
    return memory.cache(_predicted, ignore=["predict"])(key, predict)


def memory_key(plan: Plan, inputs: str, model: int, fresh: Fitted) -> str:
    """Sum up a model's settings, what its metrics read, and a fresh fit's answers on all rows."""
    learner, metrics, rows = plan.learners[model], plan.metrics[model], plan.data.scored
    rows = rows.take(np.arange(len(rows)), fresh.indices if learner.pairwise else None)
    answers = every_response(fresh.model, rows)
    read = {next((m for m in own if m in answers), "") for own in methods_of(metrics)}
    if of_model := [metric for metric in metrics if metric.needs_model]:
        answers["scores"] = score_once(of_model, PredictedRows(rows, answers, fresh.model))
    with np.errstate(over="ignore"):  # single precision forgives sums taken in another order
        answers = {key: values.astype(np.float32) for key, values in answers.items()}
    versions = Plan, BaseEstimator, np.ndarray  # a class stands for its package's version
    settings = plan.design.unit, plan.in_sample, learner, read, names_of(of_model)
    return digest((inputs, versions, settings, answers))


def digest(value: Any) -> str:
    sha = hashlib.sha256()
    _ByContent(SimpleNamespace(write=sha.update), protocol=4).dump(value)
    return sha.hexdigest()


class _ByContent(pickle.Pickler):
    """Pickle equal values alike, and any code, lambdas too, as its name and its version."""

    def persistent_id(self, obj: Any) -> Any:
        if isinstance(obj, str):  # equal strings would differ by whether they are one object
            return obj.encode(errors="backslashreplace") + b"."
        if isinstance(obj, np.ndarray) or hasattr(obj, "iloc"):
            return joblib.hash(obj, coerce_mmap=True)
        if isinstance(obj, set | frozenset):
            return sorted(map(digest, obj))
        if isinstance(obj, type | FunctionType):
            package = sys.modules.get((obj.__module__ or "").partition(".")[0])
            return [obj.__module__, obj.__qualname__, getattr(package, "__version__", None)]
        return None
