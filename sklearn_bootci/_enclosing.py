"""Find the pipeline or search that is fitting an evaluator. This alone reads the call stack.

Nothing public tells an estimator what is around it, but the frames that called it hold
the pipeline, its raw input, and the groups that a search keeps to itself.
"""

import inspect
from collections.abc import Iterator
from traceback import walk_stack
from types import FrameType
from typing import Any, NamedTuple

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from ._data.columns import as_array

# These pipelines' fit methods are known to leave their arguments as they were given.
_READABLE = "sklearn.pipeline", "imblearn.pipeline"
_VALIDATION = "sklearn.model_selection._validation"
_ALL_SPLITS = "cross_validate", "cross_val_predict"
_ONE_SPLIT = "_fit_and_score", "_fit_and_predict"
_DATA_OPS = "skrub._data_ops"


class PipelineCall(NamedTuple):
    pipeline: Pipeline
    X: Any
    y: Any
    params: dict[str, Any]


class Enclosing(NamedTuple):
    pipelines: list[PipelineCall]  # those that end in the evaluator, from the inside out
    cv: Any = None  # of the nearest search or cross-validation
    groups: Any = None  # that it was given, for the evaluator's rows
    is_behind_wrapper: bool = False  # which may have taken other rows than ``groups`` are for
    is_in_worker: bool = False  # of a cross-validation that returns its estimators


def unreadable(reason: str) -> ValueError:
    return ValueError(
        f"The evaluator is inside a pipeline whose earlier steps it must refit, but {reason}. "
        "Wrap the whole pipeline instead: BootstrapEvaluator(make_pipeline(..., estimator))."
    )


def find_enclosing(evaluator: BaseEstimator) -> Enclosing:
    inner, found, kind = evaluator, Enclosing([]), type(evaluator)
    frames = (frame for frame, _ in walk_stack(inspect.currentframe()))
    for frame in frames:
        owner, module = _owner(frame), frame.f_globals.get("__name__", "")
        if module.startswith(_DATA_OPS):
            raise unreadable("it cannot rebuild a plan of skrub's DataOps")
        if module == _VALIDATION and frame.f_code.co_name in _ONE_SPLIT:
            model, is_kept = frame.f_locals["estimator"], frame.f_locals.get("return_estimator")
            if model is inner or (is_kept and _holds([model], kind)):
                found = found._replace(is_behind_wrapper=model is not inner)
                return found if found.groups is not None else _within_split(frame, frames, found)
        if owner is None or owner is inner:
            continue
        if isinstance(owner, kind):
            break
        if isinstance(owner, Pipeline) and owner.steps[-1][1] is inner:
            found.pipelines.append(_read_call(owner, frame))
            inner = owner
        elif isinstance(owner, Pipeline):
            if "fit" in frame.f_code.co_name and _holds([s for _, s in owner.steps[1:]], kind):
                raise unreadable("it is not the last step")
        elif (best := vars(owner).get("best_estimator_")) is inner or _holds([best], kind):
            if found.groups is None:
                split_by = getattr(owner, "cv", None), _argument(frame, "groups")
                found = Enclosing(found.pipelines, *split_by, is_behind_wrapper=best is not inner)
            inner = owner if best is inner else inner
    return found


def _owner(frame: FrameType) -> BaseEstimator | None:
    owner = frame.f_locals.get("self") if frame.f_code.co_varnames[:1] == ("self",) else None
    return owner if issubclass(type(owner), BaseEstimator) else None


def _read_call(pipeline: Pipeline, frame: FrameType) -> PipelineCall:
    names, kind = frame.f_locals, type(pipeline)
    is_stock = kind.fit.__module__ in _READABLE and frame.f_code.co_name == "fit"
    if not (is_stock and {"X", "y", "params"} <= set(names)):
        raise unreadable(f"it cannot tell what {kind.__name__} was given to fit")
    return PipelineCall(pipeline, names["X"], names["y"], names["params"])


def _holds(estimators: list[Any], kind: type) -> bool:
    """Say whether any of them wraps an estimator of this kind, as a parameter."""
    trees = (own.get_params() for own in estimators if hasattr(own, "get_params"))
    return any(isinstance(part, kind) for params in trees for part in params.values())


def _argument(frame: FrameType, name: str) -> Any:
    arguments = inspect.getargvalues(frame)
    keywords = arguments.locals.get(arguments.keywords or "", {})
    return arguments.locals.get(name, keywords.get(name))


def _within_split(split: FrameType, callers: Iterator[FrameType], found: Enclosing) -> Enclosing:
    """Take the groups of one split's training rows, from whatever made the splits."""
    for frame in callers:
        owner, name = _owner(frame), frame.f_code.co_name
        is_search = name == "fit" and hasattr(owner, "cv")
        if is_search or (frame.f_globals.get("__name__") == _VALIDATION and name in _ALL_SPLITS):
            if _argument(frame, "X") is not split.f_locals["X"]:
                return found
            groups, cv = _argument(frame, "groups"), getattr(owner, "cv", _argument(frame, "cv"))
            groups = None if groups is None else as_array(groups)[split.f_locals["train"]]
            return found._replace(cv=cv, groups=groups)
    return found._replace(is_in_worker=bool(split.f_locals.get("return_estimator")))
