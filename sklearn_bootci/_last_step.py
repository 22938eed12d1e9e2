"""Evaluate the whole pipeline that an evaluator is the last step of."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.utils import get_tags, indexable
from sklearn.utils.metadata_routing import get_routing_for_object

from ._data.columns import n_rows_of, take
from ._data.fit_arguments import FitArguments, is_for_scores, read_fit_data
from ._data.routing import routing_enabled
from ._data.row_keys import row_keys
from ._enclosing import PipelineCall, unreadable
from ._fitting.learner import Learner, is_pairwise
from ._options import Options
from ._procedure import evaluate_one, hold_out
from ._resampling.samplers import Stream, generator
from ._resampling.splits import model_seed
from ._results import BootstrapResult
from ._warnings import capturing

Calls = Sequence[PipelineCall]


def needs_refits(calls: Calls, estimator: Any) -> bool:
    """A frozen model stays one, behind steps that learn nothing."""

    def learns(step: Any) -> bool:
        is_stateless = hasattr(step, "__sklearn_tags__") and not get_tags(step).requires_fit
        return not (is_stateless or isinstance(step, FrozenEstimator))

    steps = list(_earlier_steps(calls))
    return any(map(learns, steps)) if isinstance(estimator, FrozenEstimator) else bool(steps)


def evaluate_pipeline(
    calls: Calls,
    estimator: Any,
    given: FitArguments,
    scoring: Any,
    test_size: Any,
    options: Options,
) -> tuple[BootstrapResult[Any], Any]:
    """Give the whole pipeline's result, and ``estimator`` fitted on the evaluator's input."""
    whole, raw = _whole_pipeline(calls, estimator, given)
    result, fitted = evaluate_one(whole, raw, scoring, test_size, copy(options))
    return result, _fit_last_step(calls, fitted, given, test_size, options)


def _whole_pipeline(calls: Calls, estimator: Any, given: FitArguments) -> tuple[Any, FitArguments]:
    """Give the pipeline with ``estimator`` in the evaluator's place, and what it was fitted on."""
    _check_input_survived(calls)
    whole, outermost = estimator, calls[-1]
    for call in calls:
        steps = [*call.pipeline.steps[:-1], (call.pipeline.steps[-1][0], whole)]
        whole = copy(call.pipeline)
        whole.steps, whole.memory, whole.verbose = steps, None, False
    X_test, params = given.X_test, _prefixed(calls, given.params)
    if routing_enabled():
        # As they were before transform_input, which every refit applies for itself.
        raw = outermost.params
        consumed = get_routing_for_object(whole).consumes("fit", raw) - {"groups"}
        params = {**given.params, **{name: raw[name] for name in consumed}}
        transformed = {name for call in calls for name in call.pipeline.transform_input or ()}
        if X_test is not None and "X_test" in transformed:
            if "X_test" not in raw:
                raise unreadable("X_test reaches it under another name, already transformed")
            X_test = raw["X_test"]
    raw_data = outermost.X, outermost.y, given.groups, X_test, given.y_test
    return whole, FitArguments(*raw_data, params, depth=len(calls))


def _prefixed(calls: Calls, own: Mapping[str, Any]) -> dict[str, Any]:
    """Name every step's fit parameters as the outermost pipeline does without routing."""
    kept = {k: v for k, v in own.items() if k == "sample_weight" or is_for_scores(k)}
    params = {k: v for k, v in own.items() if k not in kept}
    for call in calls:
        prefix = f"{call.pipeline.steps[-1][0]}__"
        params = {prefix + name: value for name, value in params.items()}
        params |= {k: v for k, v in call.params.items() if not k.startswith(prefix)}
    return params | kept


def _earlier_steps(calls: Calls) -> Iterator[Any]:
    steps = (step for call in reversed(calls) for _, step in call.pipeline.steps[:-1])
    return (step for step in steps if step is not None and not isinstance(step, str))


def _check_input_survived(calls: Calls) -> None:
    """A step that writes to its input, as with ``copy=False``, has left no raw rows to refit on."""
    try:
        with capturing():
            X = probe = take(indexable(calls[-1].X)[0], np.arange(n_rows_of(calls[-1].X)))
            before = row_keys(probe)
            for step in _earlier_steps(calls):
                X = step.transform(X) if hasattr(step, "transform") else X
    except Exception as error:
        raise unreadable(f"they cannot be run on its input again ({error!r})") from error
    if not np.array_equal(before, row_keys(probe)):
        raise unreadable("one of them has overwritten its input")


def _fit_last_step(
    calls: Calls, fitted: Any, given: FitArguments, test_size: Any, options: Options
) -> Any:
    """Fit the last step of ``fitted``, with its seeds, on what the user's own steps gave."""
    for _ in calls:
        fitted = fitted.steps[-1][1]
    has_same_rows = n_rows_of(given.X) == n_rows_of(calls[-1].X)  # a sampler changes them
    params = {name: value for name, value in given.params.items() if not is_for_scores(name)}
    own = FitArguments(given.X, given.y, given.groups if has_same_rows else None, params=params)
    with capturing():  # the run has given each of these warnings
        data = read_fit_data([fitted], own, options.in_blocks)
        if has_same_rows and not (isinstance(fitted, FrozenEstimator) or is_pairwise(fitted)):
            data = hold_out(data, [fitted], test_size, options)
        seed = model_seed(generator(options.seed, Stream.MODEL))
        return Learner(fitted, data.train, data.constants).fit(data.train, seed)
