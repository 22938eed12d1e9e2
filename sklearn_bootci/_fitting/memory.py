"""Predictions on disk, filed under the run's inputs and under what a fresh fit answers.

Code cannot be compared from one run to the next, but its behaviour can. An edit that changes
what two trial fits answer changes the key. An edit that shows in neither goes unnoticed.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType, SimpleNamespace
from typing import Any

import joblib
import numpy as np
from sklearn.base import BaseEstimator

from .._data.responses import PredictedRows, every_response
from .._metrics.info import quiet_scores
from .._metrics.weighted import methods_of
from .._typing import T
from .plan import Plan

_ATTEMPTS = 10  # at a fit that works


def _predicted(key: Any, predict: Callable[[], T]) -> T:
    return predict()


def fetch(memory: Any, key: Any, predict: Callable[[], T]) -> T:
    return memory.cache(_predicted, ignore=["predict"])(key, predict)


def memory_key(plan: Plan, inputs: str, model: int, final: Any) -> str | None:
    """Sum up a model's settings, what its metrics read, and two fresh fits' answers on all rows.

    One is ``final``. The other has copies of rows, as a draw does, and fewer rows, as a fold does.
    """
    learner, metrics, rows = plan.learners[model], plan.metrics[model], plan.data.scored
    fresh, of_model, answers = None, [m for m in metrics if m.needs_model], list[Any]()
    for split in map(plan.splits.draw, range(_ATTEMPTS)):
        with suppress(Exception):
            train = np.delete(split.train, slice(None, None, 10))
            fresh = learner.fit_on(plan.data.train, train, split.seed)
            break
    if fresh is None:
        return None
    for fitted, columns in (final, None), (fresh.model, fresh.columns):
        own = rows.take(np.arange(len(rows)), columns)
        responses = every_response(fitted, own)
        answers += responses.values()
        answers += [quiet_scores(m, PredictedRows(own, responses, fitted)) for m in of_model]
    # Ten digits forgive sums that threads take in another order.
    numbers = [own.ravel() for own in answers if own.dtype.kind in "biuf"]
    digits, powers = np.frexp(np.concatenate([[], *numbers]))
    others = [own.tolist() for own in answers if own.dtype.kind not in "biuf"]
    read = {next((m for m in own if m in responses), "") for own in methods_of(metrics)}
    versions = Plan, BaseEstimator, np.ndarray  # a class stands for its package's version
    settings = plan.standardised(read), plan.in_sample, learner, read, bool(of_model)
    return digest((inputs, versions, settings, digits.round(10), powers, others))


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
