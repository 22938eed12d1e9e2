"""``Metric``, and what any entry of ``scoring`` says about itself."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer, make_scorer

from .._data.labels import encode_any
from .._data.responses import FIT, METHODS, STANDARDISED, PredictedRows, ResponseMethods, Responses
from .._data.rows import Rows
from .._inference.distribution import Range
from .._typing import Array, Data, Estimator
from .._validation import check_choice
from .adapter import read_scorer
from .entries import Layout
from .kernels.base import Kernel, probability_of
from .known import KNOWN, PREDICT, Known


@dataclass(frozen=True)
class Metric:
    """Declare what a function of ``(y_true, prediction)`` reads, and what its values mean.

    Pass it as ``scoring``, alone or in a list or dict. Its value is reported as the function
    gives it. What is left as None is filled in for scikit-learn's own functions, also
    inside a ``partial``. For others, no model is then called best and no range is assumed.

    Parameters
    ----------
    function : callable
        Returns a number, or a vector, Series or dict of numbers. It gets ``sample_weight`` if
        it takes that.
    response_method : str or sequence of str, default=None
        As in ``make_scorer``. Without a model, "predict" reads ``y_pred`` and the others
        ``y_score``. If it is unknown, a model is asked to ``predict``.
    greater_is_better : bool, default=None
        False for a loss.
    bounds : pair of float or None, default=None
        The least and greatest possible values; ``(0, None)`` is open above.
    name : str, default=None
        The name in results. None takes the function's.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bootci import Metric, bootstrap_predictions
    >>> def percent_missed(y_true, y_pred):
    ...     return 100 * np.mean(y_pred[y_true == 1] == 0)
    >>> missed = Metric(percent_missed, greater_is_better=False, bounds=(0, 100))
    >>> y = [1] * 30 + [0] * 270
    >>> round(bootstrap_predictions(y, y_pred=y, scoring=missed, random_state=0).ci.high)
    11
    """

    function: Callable[..., object]
    _: KW_ONLY
    response_method: str | Sequence[str] | None = None
    greater_is_better: bool | None = None
    bounds: tuple[float | None, float | None] | None = None
    name: str | None = None

    def __post_init__(self) -> None:
        if not callable(self.function) or not _is_of_predictions(self.function):
            raise TypeError(f"Expected a function of (y_true, prediction); got {self.function!r}.")
        for method in _as_methods(self.response_method):
            check_choice("response_method", method, METHODS)
        check_choice("greater_is_better", self.greater_is_better, (None, True, False))
        Range.of(self.bounds)

    def __call__(self, estimator: Estimator, X: Data, y: Data, **params: object) -> float:
        """Act as a scorer in scikit-learn's own tools, which maximise: a loss is negated there."""
        if (spec := declare(self)).greater_is_better is None:
            raise ValueError(
                "scikit-learn maximises a scorer, so set the Metric's greater_is_better."
            )
        methods, options = (spec.reads or [PREDICT])[0], {**spec.options, **params}
        scorer = make_scorer(spec.function, response_method=methods, **options)
        return sign_in_scikit_learn(self) * scorer(estimator, X, y)


@dataclass(frozen=True, eq=False)
class MetricSpec:
    """One score per name: ``sign * function(y, response, **options)``.

    If it ``needs_X``, it is ``function(estimator, X, y)`` instead.
    """

    names: tuple[Hashable, ...]
    function: Any
    reads: tuple[ResponseMethods, ...] = ()  # empty while unknown
    bounds: Range | None = None
    greater_is_better: bool | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    sign: int = 1
    known: Known | None = None
    needs_X: bool = False
    needs_model: bool = False
    # The rest depends on the rows to be scored.
    routes: Mapping[str, str] = field(default_factory=dict)  # its parameters -> their metadata
    kernel: Kernel | None = None
    positive: int | None = None
    ideal: float | None = None
    is_share: bool = False  # whether it is known to lie in a finite range, as a share of rows does
    ranks: bool = False  # whether standardised responses can stand in for the raw ones
    needs_two_classes: bool = False
    is_macro: bool = False  # whether it is known to weigh every class alike
    subgroup: Array | None = None  # a mask over the scored rows
    within_fits: bool = False  # whether numbers from different fits must be scored apart
    totals: tuple[Array, int] | None = None  # which names are sums, and over how many rows
    has_entries: bool = False  # whether the names are those of a vector's or a dict's entries
    layout: Layout = field(default_factory=Layout)
    true_classes: Array | None = None  # a mask, if a function that is called scores each class

    def takes_weights(self) -> bool:
        args = ("estimator", "X", "y")[not self.needs_X :]
        return takes(self.function, *args, **{**self.options, **self.routes})

    def unweighted(self) -> "MetricSpec":
        return replace(self, routes={p: k for p, k in self.routes.items() if p != "sample_weight"})

    def can_read(self, responses: Responses) -> bool:
        return not self.needs_model and all(responses.keys() & set(own) for own in self.reads)

    def response(self, predicted: PredictedRows) -> tuple[str, Array]:
        rows, responses, _ = predicted
        method = next((method for method in self.reads[0] if method in responses), "")
        # Folds whose models offer different methods have no pooled response to describe.
        raw = responses.get(method, rows.target)
        return method, responses.get(STANDARDISED + method, raw) if self.ranks else raw

    def is_within_fits(self, responses: Responses) -> bool:
        """Texts and tags mean the same whichever model gave them."""
        is_pooled = self.within_fits and FIT in responses
        are_numbers = all(own.dtype.kind in "biuf" for own in responses.values())
        return is_pooled and (are_numbers or self.needs_model)

    def kernel_inputs(self, predicted: PredictedRows) -> tuple[Array, Array]:
        rows, (method, response) = predicted.rows, self.response(predicted)
        y, reads_values = rows.target, self.kernel is not None and self.kernel.reads_values
        if reads_values:
            is_risk = method != "predict" and rows.is_binary
            response = probability_of(1, response) if is_risk else rows.decode_predicted(response)
            y, response = np.asarray(rows.decode(y), float), np.asarray(response, float)
        elif (
            self.kernel and method == "predict" and rows.classes is not None and not rows.has_labels
        ):
            response = encode_any(response, rows.classes)
        if self.kernel and (reads_values or y.ndim == 2) and y.shape != response.shape:
            raise ValueError(
                f"{self.names[0]} needs predictions of the target's shape, {y.shape}; "
                f"got {response.shape}."
            )
        return y, response

    def weights(self, rows: Rows) -> Array | None:
        key = self.routes.get("sample_weight")
        return None if key is None else np.asarray(rows.metadata[key], dtype=float)


Metrics = Sequence[MetricSpec]


def declare(given: Any, name: str = "", has_model: bool = True) -> MetricSpec:
    """Read a name, a scorer, a ``Metric`` or a function."""
    if not callable(given := get_scorer(given) if isinstance(given, str) else given):
        raise ValueError(f"scoring must hold scorer names or callables; got {given!r}.")
    metric = given if isinstance(given, Metric) else None
    scorer = read_scorer(given)
    function, sign, options, method = scorer or (metric.function if metric else given, 1, {}, None)
    while type(function) is partial and not function.args:
        options, function = function.keywords | options, function.func
    known = KNOWN.get(function) if isinstance(function, Hashable) else None
    is_plain = not (known or metric or scorer)
    # For scorers, scikit-learn's convention is that greater is better.
    if is_plain and (
        takes(given, "model", "X", "y") if has_model else not _is_of_predictions(given)
    ):
        return MetricSpec((name,), given, greater_is_better=True, needs_X=True, needs_model=True)
    greater, methods, bounds = True if scorer else None, _as_methods(method), None
    if known is not None:
        greater = None if known.greater_is_better is None else known.greater_is_better == (sign > 0)
        # The multiclass AUC is defined on probabilities, which come last in the table.
        methods = methods or known.reads[:: -1 if "multi_class" in options else 1]
    if metric is not None:
        greater = greater if metric.greater_is_better is None else metric.greater_is_better
        methods = _as_methods(metric.response_method) or methods
        bounds = None if metric.bounds is None else Range.of(metric.bounds)
    reads = (methods,) if methods else ()
    return MetricSpec((name,), function, reads, bounds, greater, options, sign, known)


def sign_in_scikit_learn(given: Any) -> int:
    return -1 if isinstance(given, Metric) and declare(given).greater_is_better is False else 1


def takes(function: Callable[..., Any], *args: object, **keywords: object) -> bool:
    """Say whether a function can be called with these arguments."""
    try:
        signature(function).bind(*args, **keywords)
    except TypeError:
        return False
    except ValueError:  # compiled code may have no signature
        return not keywords
    return True


def _is_of_predictions(function: Callable[..., Any]) -> bool:
    return takes(function, "y", "y") or takes(function, "y", "y", sample_weight=None)


def _as_methods(method: Any) -> ResponseMethods:
    return () if method is None else tuple(np.atleast_1d(method).tolist())
