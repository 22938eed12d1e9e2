"""Make and score any one fit of a run, from its number alone."""

from functools import partial
from typing import NamedTuple

import numpy as np

from .._data.responses import OtherLabels, PredictedRows, respond
from .._data.rows import Rows
from .._metrics.weighted import methods_of, names_of
from .._predictions.pooling import standardise
from .._predictions.refit_scores import held_out_draws, scored
from .._predictions.store import Fit
from .._resampling.splits import Split
from .._warnings import capturing
from .learner import Fitted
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
    if not (task.is_fold and plan.splits.is_half(task.number)):
        return _run_task(plan, task)
    # The rule can do without halves, so their trouble with too few rows is not the user's.
    try:
        return _run_task(plan, task)._replace(log=())
    except Warning as error:
        return _failed(plan, task, error)


def _failed(plan: Plan, task: Task, error: Exception) -> Fit:
    n_names = len(names_of(plan.metrics[task.model]))
    return Fit(np.full(n_names, np.nan), error=str(error) or repr(error))


def _run_task(plan: Plan, task: Task) -> Fit:
    metrics, key = plan.metrics[task.model], plan.memory_keys and plan.memory_keys[task.model]
    split = (plan.splits.fold if task.is_fold else plan.splits.draw)(task.number)
    with capturing() as log:
        try:
            if key:
                predict = partial(_predict_for_memory, plan, task, split)
                fit, fitted = fetch(plan.options.memory, (key, split, task.is_fold), predict)
                rows = plan.data.scored.take(fit.indices, fitted.columns if fitted else None)
            else:
                fit, fitted, rows = _predict(plan, task, split)
        except _FitFailed as error:
            return _failed(plan, task, error)
        predicted = PredictedRows(rows, fit.responses, fitted and fitted.model)
        is_whole = plan.splits.scores_all_rows
        draws = held_out_draws(plan.sampler, plan.design.seed) if is_whole else None
        fit = scored(fit, metrics, predicted, task.number, draws)
    fit = fit._replace(log=[*fit.log, *log])
    if plan.mode == "backtest" and any(metric.needs_model for metric in metrics):
        return fit._replace(model=predicted.model)
    if task.is_kept:
        return fit
    # An out-of-bag draw's rows are still to be paired with the folds.
    return fit._replace(responses={}) if plan.n_folds else fit.without_predictions()


def _predict_for_memory(plan: Plan, task: Task, split: Split) -> tuple[Fit, Fitted | None]:
    with capturing() as log:
        fit, fitted, _ = _predict(plan, task, split)
    needs_model = any(metric.needs_model for metric in plan.metrics[task.model])
    return fit._replace(log=log), fitted if needs_model else None


def _predict(plan: Plan, task: Task, split: Split) -> tuple[Fit, Fitted, Rows]:
    train, indices, counts = plan.data.train, split.test, split.counts
    try:
        fitted = plan.learners[task.model].fit_on(train, split.train, split.seed, plan.n_workers)
        if plan.in_sample:
            indices = np.arange(len(train))
            sets = split.test, fitted.indices, indices
            counts = np.array([np.bincount(own, minlength=len(train)) for own in sets])
        rows = plan.data.scored.take(indices, fitted.columns)
        responses = respond(fitted.model, rows, methods_of(plan.metrics[task.model]))
        if task.is_fold and (methods := plan.standardised(responses)):
            spaced = np.unique(np.linspace(0, len(train) - 1, _SHARED_ROWS).astype(int))
            shared = train.take(spaced, fitted.columns)
            responses |= standardise(fitted.model, responses, methods, shared)
    except (Warning, OtherLabels):
        raise  # the user has asked for warnings to be errors, or the run must start again
    except Exception as error:
        raise _FitFailed(f"{type(error).__name__}: {error}") from error
    fit = Fit(np.empty(0), indices.astype(np.int32), counts, responses, fitted.lacks_class)
    return fit, fitted, rows
