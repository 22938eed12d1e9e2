"""Find the pipeline or search that is fitting an evaluator. This alone reads the call stack.

Nothing public tells an estimator what is around it, but the frames that called it hold
the pipeline, its raw input, and the groups that a search keeps to itself.
"""

import inspect
from collections.abc import Iterator
from types import FrameType
from typing import Any, NamedTuple

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from ._data.columns import as_array

# These pipelines' fit methods are known to leave their arguments as they were given.
_READABLE = "sklearn.pipeline", "imblearn.pipeline"
_VALIDATION = "sklearn.model_selection._validation"


class PipelineCall(NamedTuple):
    pipeline: Pipeline
    X: Any
    y: Any
    params: dict[str, Any]


class Enclosing(NamedTuple):
    pipelines: list[PipelineCall]  # those that end in the evaluator, from the inside out
    groups: Any = None
    may_hide_groups: bool = False  # a cross-validation that runs in another process or thread


def unreadable(reason: str) -> ValueError:
    return ValueError(
        f"The evaluator is inside a pipeline whose earlier steps it must refit, but {reason}. "
        "Wrap the whole pipeline instead: BootstrapEvaluator(make_pipeline(..., estimator))."
    )


def find_enclosing(evaluator: BaseEstimator) -> Enclosing:
    inner, calls, groups = evaluator, list[PipelineCall](), None
    for frame in (frames := _callers()):
        owner = _owner(frame)
        if _is(frame, "_fit_and_score") and frame.f_locals["estimator"] is inner:
            return _within_split(frame, frames, Enclosing(calls, groups))
        if owner is None or owner is inner:
            continue
        if isinstance(owner, type(evaluator)):
            break
        if isinstance(owner, Pipeline) and owner.steps[-1][1] is inner:
            calls.append(_read_call(owner, frame))
            inner = owner
        elif isinstance(owner, Pipeline):
            if "fit" in frame.f_code.co_name and _holds_within_a_step(owner, type(evaluator)):
                raise unreadable("it is not the last step")
        elif vars(owner).get("best_estimator_") is inner:
            inner, groups = owner, _groups_in(frame) if groups is None else groups
    return Enclosing(calls, groups)


def _callers() -> Iterator[FrameType]:
    frame = inspect.currentframe()
    frame = frame and frame.f_back
    while frame is not None:
        yield frame
        frame = frame.f_back


def _owner(frame: FrameType) -> BaseEstimator | None:
    owner = frame.f_locals.get("self") if frame.f_code.co_varnames[:1] == ("self",) else None
    return owner if issubclass(type(owner), BaseEstimator) else None


def _is(frame: FrameType, function: str) -> bool:
    return (frame.f_globals.get("__name__"), frame.f_code.co_name) == (_VALIDATION, function)


def _read_call(pipeline: Pipeline, frame: FrameType) -> PipelineCall:
    names, kind = frame.f_locals, type(pipeline)
    is_stock = kind.fit.__module__ in _READABLE and frame.f_code.co_name == "fit"
    if not (is_stock and {"X", "y", "params"} <= set(names)):
        raise unreadable(f"it cannot tell what {kind.__name__} was given to fit")
    return PipelineCall(pipeline, names["X"], names["y"], names["params"])


def _holds_within_a_step(pipeline: Pipeline, kind: type) -> bool:
    """Say whether a step other than the first wraps an estimator of this kind, as a parameter."""
    steps = (step for _, step in pipeline.steps[1:] if hasattr(step, "get_params"))
    return any(isinstance(part, kind) for step in steps for part in step.get_params().values())


def _groups_in(frame: FrameType) -> Any:
    arguments = inspect.getargvalues(frame)
    keywords = arguments.locals.get(arguments.keywords or "", {})
    return arguments.locals.get("groups", keywords.get("groups"))


def _within_split(split: FrameType, callers: Iterator[FrameType], found: Enclosing) -> Enclosing:
    """Take the groups of one split's training rows, from whatever made the splits."""
    if found.groups is not None:
        return found
    for frame in callers:
        is_search = frame.f_code.co_name == "fit" and hasattr(_owner(frame), "cv")
        if is_search or _is(frame, "cross_validate"):
            if (groups := _groups_in(frame)) is None or frame.f_locals.get(
                "X"
            ) is not split.f_locals["X"]:
                return found
            return found._replace(groups=as_array(groups)[split.f_locals["train"]])
    return found._replace(may_hide_groups=split.f_locals["return_estimator"])
