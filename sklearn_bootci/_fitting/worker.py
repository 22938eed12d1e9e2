"""Make and score any one fit of a run, from its number alone."""

from functools import partial
from typing import NamedTuple

import numpy as np

from .._data.responses import PredictedRows, respond
from .._metrics.declaration import Metrics
from .._metrics.weighted import methods_of, names_of, score_once
from .._predictions.pooling import standardise
from .._predictions.store import Fit
from .._resampling.splits import Split
from .._warnings import capturing
from .memory import fetch
from .plan import Plan

_SHARED_ROWS = 500


class Task(NamedTuple):
    model: int
    is_fold: bool
    number: int
    is_kept: bool = True


class _FitFailed(Exception):
    """The estimator's own error, as opposed to a metric's."""


def run_task(plan: Plan, task: Task) -> Fit:
    """Fit and predict, unless ``memory`` has the predictions, and score them."""
    metrics, key = plan.metrics[task.model], plan.memory_keys and plan.memory_keys[task.model]
    split = (plan.splits.fold if task.is_fold else plan.splits.draw)(task.number)
    try:
        if key:
            of_model = [metric for metric in metrics if metric.needs_model]
            predict = partial(_predict, plan, task, split, of_model)
            fit = fetch(plan.options.memory, (key, split, task.is_fold), predict)
            fit = _rescored(plan, metrics, fit)
        else:
            fit = _predict(plan, task, split, metrics)
    except _FitFailed as error:
        return Fit(np.full(len(names_of(metrics)), np.nan), error=str(error))
    return fit if task.is_kept else fit.without_predictions()


def _rescored(plan: Plan, metrics: Metrics, fit: Fit) -> Fit:
    """Score a fit from ``memory``, which has the scores only of metrics that need the model."""
    predicted = PredictedRows(plan.data.scored.take(fit.indices), fit.responses)
    with capturing() as log:
        scores = score_once(metrics, predicted, fit.counts)
    scores[..., [metric.needs_model for metric in metrics for _ in metric.names]] = fit.scores
    return fit._replace(scores=scores, log=[*fit.log, *log])


def _predict(plan: Plan, task: Task, split: Split, to_score: Metrics) -> Fit:
    learner, metrics, train = plan.learners[task.model], plan.metrics[task.model], plan.data.train
    indices, counts, scores = split.test, split.counts, np.empty(0)
    with capturing() as log:
        try:
            model, used, lacks_class = learner.fit_on(train, split.train, split.seed)
            if plan.in_sample:
                indices = np.arange(len(train))
                sets = split.test, used, indices
                counts = np.array([np.bincount(own, minlength=len(train)) for own in sets])
            columns = used if learner.pairwise else None
            rows = plan.data.scored.take(indices, columns)
            responses = respond(model, rows, methods_of(metrics))
            # Stratified folds of rows share their prevalence, so their probabilities are alike.
            unlike = ["decision_function", "predict_proba"][: 1 + (plan.design.unit != "rows")]
            if task.is_fold and (methods := responses.keys() & unlike):
                spaced = np.unique(np.linspace(0, len(train) - 1, _SHARED_ROWS).astype(int))
                responses |= standardise(model, responses, methods, train.take(spaced, columns))
        except Warning:
            raise  # the user has asked for warnings to be errors
        except Exception as error:
            raise _FitFailed(f"{type(error).__name__}: {error}") from error
        if to_score:
            scores = score_once(to_score, PredictedRows(rows, responses, model), counts)
    return Fit(scores, indices.astype(np.int32), counts, responses, lacks_class, log=log)
