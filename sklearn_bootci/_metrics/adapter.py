"""Read a ``make_scorer`` scorer. This alone touches its private attributes."""

from collections.abc import Callable
from typing import Any

from sklearn.metrics import get_scorer

_SCORER = type(get_scorer("accuracy"))
_ATTRIBUTES = "_score_func", "_sign", "_kwargs", "_response_method"


def read_scorer(scorer: Any) -> tuple[Callable[..., Any], int, dict[str, Any], Any] | None:
    """Give the function, sign, options and response method; None if it must just be called."""
    # A subclass may score in its own way.
    if type(scorer) is not _SCORER or not all(hasattr(scorer, name) for name in _ATTRIBUTES):
        return None
    function, sign, options, response_method = (getattr(scorer, name) for name in _ATTRIBUTES)
    return function, sign, options, response_method
