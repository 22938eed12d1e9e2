"""Choose and complete the run that each kind of call asks for."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from sklearn.frozen import FrozenEstimator

from .._arrays.checks import check_size
from .._arrays.record import Record
from .._arrays.samplers import Stream, generator
from .._boundary.inputs import Inputs
from .._boundary.learner import Learner, is_pairwise
from .._boundary.metrics import Metric
from .._boundary.responses import Scored
from .._boundary.routing import check_all_routed
from .._boundary.rows import Rows
from .._boundary.scoring import build_metrics
from .._boundary.search import FittedSearch
from .archive import Archive
from .budget import complete
from .fixed import FixedPredictions
from .options import Options
from .refit import Refitting, first_look
from .selection import Reselection
from .statistic import Statistic
from .trouble import announce, relaying


class Evaluation(NamedTuple):
    record: Record
    archive: Archive | None = None
    model: Any = None


def prepare(
    estimators: list[Any], inputs: Inputs, scoring: Any
) -> tuple[list[Learner], list[list[Metric]]]:
    """Check everything about the estimators and metrics that needs no fit."""
    scored = inputs.train if inputs.test is None else inputs.test
    metrics = [build_metrics(scoring, scored, estimator) for estimator in estimators]
    learners = [Learner(estimator, inputs.train, inputs.constants) for estimator in estimators]
    if scoring is None and len({own[0].names for own in metrics}) > 1:
        raise ValueError("The estimators' own score methods differ. Pass scoring.")
    routes = [part.routes for part in learners] + [m.routes for own in metrics for m in own]
    check_all_routed([*inputs.constants, *inputs.train.metadata, *scored.metadata], routes)
    return learners, metrics


def evaluate(
    estimators: Mapping[str, Any], inputs: Inputs, scoring: Any, test_size: Any, options: Options
) -> dict[str, Evaluation]:
    models = list(estimators.values())
    frozen = [isinstance(model, FrozenEstimator) for model in models]
    _check_mode(frozen, inputs.test is not None, test_size)
    if test_size is not None:
        inputs = _hold_out(inputs, test_size, is_pairwise(models[0]), options)
    learners, metrics = prepare(models, inputs, scoring)
    run: FixedPredictions | Refitting
    with relaying() as caught:
        if all(frozen):
            looks = [
                first_look(m, own, inputs.train) for m, own in zip(models, metrics, strict=True)
            ]
            run = FixedPredictions(looks, options)
        else:
            run = Refitting(learners, metrics, inputs, options, caught)
            models = [contender.model for contender in run.contenders]
        records = complete(run, options)
    return _conclude(estimators, records, run.archives(), models)


def evaluate_predictions(
    metrics: list[Metric], models: Mapping[str, Scored], options: Options
) -> dict[str, Evaluation]:
    with relaying():
        run = FixedPredictions([(metrics, scored) for scored in models.values()], options)
        records = complete(run, options)
    return _conclude(models, records, run.archives())


def evaluate_statistic(
    data: tuple[Any, ...], function: Callable[..., Any], rows: Rows, options: Options
) -> tuple[Evaluation, bool]:
    """Also say whether the statistic returns a dict."""
    with relaying():
        run = Statistic(data, function, rows, options)
        records = complete(run, options)
    return _conclude([""], records)[""], run.is_dict


def evaluate_search(search: FittedSearch, inputs: Inputs, options: Options) -> Evaluation:
    with relaying() as caught:
        records = complete(Reselection(search, inputs, options, caught), options)
    return _conclude([""], records)[""]


def _conclude(
    names: Iterable[str], records: list[Record], *extras: list[Any]
) -> dict[str, Evaluation]:
    announce(dict(zip(names, records, strict=True)))
    return dict(zip(names, map(Evaluation, records, *extras), strict=True))


def _check_mode(frozen: list[bool], has_test: bool, test_size: Any) -> None:
    check_size("test_size", test_size)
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


def _hold_out(inputs: Inputs, test_size: float, pairwise: bool, options: Options) -> Inputs:
    rows = inputs.train
    sampler = options.sampler(rows, "The data")
    train, test = sampler.hold_out(generator(options.seed, Stream.SPLIT), test_size)
    columns = train if pairwise else None
    return inputs._replace(train=rows.take(train, columns), test=rows.take(test, columns))
