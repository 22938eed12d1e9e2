"""Fit, score, infer: the steps of a run, in order."""

import warnings
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.frozen import FrozenEstimator

from ._data.fit_arguments import FitArguments, FitData, read_fit_data
from ._data.responses import OtherLabels
from ._data.rows import Rows
from ._fitting.description import describe_model
from ._fitting.learner import is_pairwise
from ._fitting.parallel import notes_on_fits, refit
from ._fitting.parts import parts_of
from ._fitting.plan import Plan
from ._fitting.series import fit_final_models, run_backtest
from ._inference.diagnostics import check_estimate, check_resamples, warn_once
from ._inference.distribution import RESCORED
from ._inference.monte_carlo import Budget
from ._options import Options
from ._predictions.fixed_scores import FixedScores
from ._predictions.refit_scores import refit_distributions
from ._predictions.store import Predictions
from ._resampling.samplers import Stream, generator
from ._results import BootstrapResult, result_of
from ._validation import check_size
from ._warnings import relaying
from .exceptions import BootstrapWarning

Results = dict[Hashable, BootstrapResult[Any]]
Notes = Mapping[Hashable, tuple[str, ...]]


def evaluate_one(
    estimator: Any, given: FitArguments, scoring: Any, test_size: Any, options: Options
) -> tuple[BootstrapResult[Any], Any]:
    results, [model] = evaluate({"": estimator}, given, scoring, test_size, options)
    return results[""], model


@relaying()
def evaluate(
    estimators: Mapping[Any, Any],
    given: FitArguments,
    scoring: Any,
    test_size: Any,
    options: Options,
) -> tuple[Results, list[Any]]:
    """Give each estimator's result, and its model fitted on all training rows."""
    unfitted = list(estimators.values())
    options.follow(part for part, _ in parts_of(unfitted) if given.groups is None)
    data = read_fit_data(unfitted, given, options.in_blocks)
    try:
        return _evaluate(estimators, data, scoring, test_size, options)
    except OtherLabels as error:
        message = f"{error} They count as wrong, as in cross_validate."
    warnings.warn(message, BootstrapWarning, stacklevel=2)
    return _evaluate(estimators, data.with_any_predictions(), scoring, test_size, options)


def _evaluate(
    estimators: Mapping[Any, Any], data: FitData, scoring: Any, test_size: Any, options: Options
) -> tuple[Results, list[Any]]:
    unfitted = list(estimators.values())
    plan = Plan(unfitted, hold_out(data, unfitted, test_size, options), scoring, options)
    stores = dict(zip(estimators, fit_final_models(plan), strict=True))
    models = [store.model for store in stores.values()]
    for estimator, store in zip(unfitted, stores.values(), strict=True):
        store.model_text = describe_model(estimator, store.model)
        is_trained = plan.mode == "held_out" and not isinstance(estimator, FrozenEstimator)
        store.n_training_rows = len(plan.data.train) * is_trained
    if plan.mode in RESCORED:
        fixed = run_backtest(plan, stores) if plan.mode == "backtest" else stores
        notes = {name: notes_on_fits(plan, store) for name, store in stores.items()}
        return evaluate_fixed(fixed, scoring, options, notes), models
    for store in [] if plan.n_folds else stores.values():
        _check_estimates(store)
    plan.skip_needless_checks()

    def fit_and_score(budget: Budget) -> Results:
        refit(plan, list(stores.values()), budget.n_repeats, budget.n_draws)
        return {
            name: result_of(s, refit_distributions(s), scoring, notes_on_fits(plan, s))
            for name, s in stores.items()
        }

    budget = Budget(options.n_resamples, plan.design, plan.splits.fits_per_repeat, plan.n_repeats)
    return infer(fit_and_score, budget, plan.data.scored), models


def evaluate_fixed(
    stores: Mapping[Any, Predictions], scoring: Any, options: Options, notes: Notes | None = None
) -> Results:
    """Evaluate predictions or frozen models, which are one fit each."""
    scores = FixedScores(list(stores.values()), effective_n_jobs(options.n_jobs), options.verbose)
    for store in [] if np.isfinite(scores.estimates).all() else stores.values():
        _check_estimates(store)

    def score(budget: Budget) -> Results:
        found = zip(stores.items(), scores.distributions(budget.n_draws), strict=True)
        return {k: result_of(s, own, scoring, notes[k] if notes else ()) for (k, s), own in found}

    first = scores.stores[0]
    return infer(score, Budget(options.n_resamples, first.design), first.rows)


def infer(score: Callable[[Budget], Results], budget: Budget, rows: Rows) -> Results:
    """Score round after round until the bounds are steady, refusing what is too thin."""
    while True:
        results = score(budget)
        for name, result in results.items():
            checked, notes = check_resamples(result._distributions, rows)
            results[name] = replace(result, _distributions=checked, _notes=(*result._notes, *notes))
        if not budget.grow([result._distributions for result in results.values()]):
            break
    warn_once([f"{k}: {note}" if k != "" else note for k in results for note in results[k]._notes])
    return results


def _check_estimates(store: Predictions) -> None:
    """Refuse a final model's score that is undefined, before any draw is spent on it."""
    for name, own in refit_distributions(store).items():
        check_estimate(name, own.estimate, own.info, store.rows)


def hold_out(data: FitData, models: list[Any], test_size: Any, options: Options) -> FitData:
    check_size("test_size", test_size)
    frozen, has_test = [isinstance(m, FrozenEstimator) for m in models], data.test is not None
    if has_test and test_size is not None:
        raise ValueError("Pass either X_test and y_test or test_size, not both.")
    if all(frozen) and (has_test or test_size is not None):
        raise ValueError(
            "A FrozenEstimator is not refitted, so pass its held-out rows as X and y, "
            "without X_test or test_size."
        )
    if any(frozen) and not all(frozen) and not has_test:
        raise ValueError(
            "To compare frozen with refitted estimators, pass X_test and y_test that the "
            "frozen ones never saw."
        )
    if test_size is None:
        return data
    rows = data.train
    train, test = options.sampler(rows).hold_out(generator(options.seed, Stream.SPLIT), test_size)
    columns = train if is_pairwise(models[0]) else None
    return data._replace(train=rows.take(train, columns), test=rows.take(test, columns))
