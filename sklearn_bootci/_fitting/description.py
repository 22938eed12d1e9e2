"""An estimator in one line of text, for a report. Nothing reads any meaning from it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from inspect import signature
from itertools import islice
from numbers import Number
from typing import Any

from sklearn.pipeline import Pipeline

_MOST_ITEMS = 12
# A longer text may be a key, a path or a prompt, which a shared report must not give away.
_LONGEST_TEXT = 24


def describe_model(estimator: Any, fitted: Any) -> str:
    """Name its class and the parameters that were set, and any that a search chose."""
    with suppress(Exception):  # an odd parameter must not stop the run
        chosen = getattr(fitted, "best_params_", None)
        return _text(estimator) + (f", which chose {_text(chosen)}" if chosen else "")
    return type(estimator).__name__


def _text(value: Any) -> str:
    if isinstance(value, Pipeline):
        return " → ".join(_text(step) for _, step in value.steps)
    if isinstance(value, str):
        return repr(str(value)) if len(value) <= _LONGEST_TEXT else "…"
    if value is None or isinstance(value, Number | range | slice):
        return str(value)
    if isinstance(value, Mapping):
        return "{" + _joined(f"{_text(k)}: {_text(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return ("[{}]" if isinstance(value, list) else "({})").format(_joined(map(_text, value)))
    if hasattr(value, "__name__"):
        return str(value.__name__)
    if not hasattr(value, "get_params"):
        return type(value).__name__
    defaults, params = _defaults(type(value)), value.get_params(deep=False)  # type: ignore[arg-type]
    texts = {name: _text(own) for name, own in params.items()}
    changed = (
        f"{name}={text}" for name, text in texts.items() if text != defaults.get(name, "None")
    )
    return f"{type(value).__name__}({', '.join(changed)})"


def _joined(texts: Iterable[str]) -> str:
    first = list(islice(texts, _MOST_ITEMS + 1))
    return ", ".join(first[:_MOST_ITEMS] + ["…"] * (len(first) > _MOST_ITEMS))


@cache
def _defaults(kind: type) -> dict[str, str]:
    """A booster's constructor hands most parameters on to its base classes."""
    constructors = (vars(own).get("__init__") for own in reversed(kind.__mro__[:-1]))
    parameters = (
        p for own in filter(None, constructors) for p in signature(own).parameters.values()
    )
    return {parameter.name: _text(parameter.default) for parameter in parameters}
