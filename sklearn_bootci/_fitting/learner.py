"""Fit copies of the user's estimator, seeded and safe from leaks."""

import warnings
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from inspect import signature
from typing import Any, NamedTuple

import numpy as np
import sklearn
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import TargetEncoder
from sklearn.utils import get_tags

from .._data.columns import renumbered
from .._data.routing import fit_routes
from .._data.rows import Rows
from .._typing import Array
from ..exceptions import BootstrapWarning
from .inner_splits import InnerSplitter, Lineage, is_predefined

# Histogram boosting stops early above this many rows unless told otherwise.
_AUTO_STOPPING_ROWS = 10_000
# scikit-learn's name for a number of threads, then LightGBM's and XGBoost's other ones.
_THREAD_PARAMETERS = "n_jobs", "num_threads", "num_thread", "nthread", "nthreads"
_SKLEARN_VERSION = tuple(int(part) for part in sklearn.__version__.split(".")[:2])


def is_pairwise(estimator: Any) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.pairwise


def _parts(value: Any) -> Iterator[tuple[Any, Mapping[str, Any]]]:
    """Yield every estimator and splitter in a parameter tree, with its parameters."""
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _parts(item)
    elif isinstance(value, type):
        return
    elif hasattr(value, "get_params"):
        params = {} if isinstance(value, FrozenEstimator) else value.get_params(deep=False)
        yield value, params
        yield from _parts(params)
    elif hasattr(value, "get_n_splits"):
        yield value, getattr(value, "__dict__", {})


def _set(part: Any, name: str, value: Any) -> None:
    # The stock set_params does no more than this, after a slow look at the signature.
    if getattr(type(part), "set_params", BaseEstimator.set_params) is BaseEstimator.set_params:
        object.__setattr__(part, name, value)
    else:
        part.set_params(**{name: value})


def _has_cv(params: Mapping[str, Any]) -> bool:
    return not isinstance(params.get("cv", False), bool | str)


def _takes_splitter(part: Any, params: Mapping[str, Any]) -> bool:
    return _has_cv(params) and not (isinstance(part, TargetEncoder) and _SKLEARN_VERSION < (1, 9))


def _splits_rows(params: Mapping[str, Any], n_rows: int) -> bool:
    stops = params.get("early_stopping")
    if stops == "auto":
        stops = n_rows > _AUTO_STOPPING_ROWS
    elif "early_stopping" not in params:
        stops = params.get("validation_fraction") and params.get("n_iter_no_change", True)
    return bool(stops) or _has_cv(params) or params.get("probability") is True


def _thread_parameters(part: Any, params: Mapping[str, Any]) -> list[str]:
    """Name the parameters through which a part could start threads that no pool limits."""
    # None means one job in scikit-learn, but every core in LightGBM.
    is_stock = getattr(part.__init__, "__module__", "").startswith("sklearn.")
    serial = (1, None) if is_stock else (1,)
    names = [name for name in _THREAD_PARAMETERS if params.get(name, 1) not in serial]
    # CatBoost's get_params leaves out whatever is at its default.
    if not is_stock and "thread_count" in signature(part.__init__).parameters:
        names.append("thread_count")
    return names


def _is_finite(X: Any) -> bool:
    return isinstance(X, np.ndarray) and X.dtype.kind in "biuf" and bool(np.isfinite(X.sum()))


class Fitted(NamedTuple):
    model: Any
    indices: Array
    columns: Array | None  # those to take of a pairwise X
    lacks_class: bool


class Learner:
    """An unfitted estimator with its fit parameters.

    If any part of it splits rows, as searches, calibration and early stopping do,
    it is fitted on the distinct rows of a draw. Copies then cannot straddle a split,
    however deeply that is nested.
    """

    def __init__(self, estimator: Any, rows: Rows, constants: Mapping[str, Any]) -> None:
        self.template = clone(estimator)
        self.constants = constants
        self.pairwise = is_pairwise(estimator)
        self.n_classes = np.count_nonzero(rows.class_counts())
        parts = list(_parts(self.template))
        self.is_plain = len(parts) == 1 and type(estimator).__module__.startswith("sklearn.")
        self.frozen = [part for part, _ in parts if isinstance(part, FrozenEstimator)]
        self.unseeded = [part for part, params in parts if params.get("random_state", 0) is None]
        self.threaded = [(p, name) for p, params in parts for name in _thread_parameters(p, params)]
        splitting = [(part, params) for part, params in parts if _splits_rows(params, len(rows))]
        self.splits_rows = bool(splitting)
        self.lineage = Lineage(nested=len(splitting) > 1)
        self.rewired = False
        # What to put back, so that the model that users get shows their own parameters.
        self.originals: list[tuple[Any, str, Any]] = []
        for part, params in splitting:
            self._protect(part, params, grouped=rows.groups is not None)
        names = [*rows.metadata, *constants, *["groups"] * (rows.groups is not None)]
        self.routes = {} if self.is_frozen else fit_routes(self.template, names)

    @property
    def is_frozen(self) -> bool:
        return isinstance(self.template, FrozenEstimator)

    def needless_checks(self, *row_sets: Rows | None) -> set[str]:
        """Name the settings that skip what one fully checked fit has already shown."""
        # Steps can make NaN from a draw, and a search can try parameters that it rejected.
        finite = self.is_plain and all(_is_finite(rows.X) for rows in row_sets if rows is not None)
        skipped = {"assume_finite": finite, "skip_parameter_validation": not self.splits_rows}
        return {name for name, skip in skipped.items() if skip}

    def _protect(self, part: Any, params: Mapping[str, Any], grouped: bool) -> None:
        if _takes_splitter(part, params):
            if grouped or is_predefined(params["cv"]):
                self.rewired = True
                self._swap(part, "cv", params["cv"], InnerSplitter(params["cv"], self.lineage))
        elif grouped:
            warnings.warn(
                f"{type(part).__name__} splits rows internally and cannot be given groups. The "
                "interval holds, but the model may overfit; turn that split off if you can.",
                BootstrapWarning,
                stacklevel=2,
            )
        if params.get("early_stopping") == "auto":
            # The distinct rows may number too few to switch it on.
            self._swap(part, "early_stopping", "auto", True)

    def _swap(self, part: Any, name: str, original: Any, replacement: Any) -> None:
        self.originals.append((part, name, original))
        _set(part, name, replacement)

    def fit(self, rows: Rows, seed: int, n_workers: int = 1) -> Any:
        # Copying the template with its bookkeeping is quicker than searching each clone.
        model, unseeded, threaded, lineage, originals = deepcopy(
            (self.template, self.unseeded, self.threaded, self.lineage, self.originals),
            {id(part): part for part in self.frozen},
        )
        for offset, part in enumerate(unseeded):
            _set(part, "random_state", seed + offset)
        for part, name in threaded if n_workers > 1 else ():
            _set(part, name, 1)
        if self.rewired:
            lineage.start(rows)
        available = {**self.constants, **rows.metadata, "groups": rows.groups}
        params = {param: renumbered(available[key]) for param, key in self.routes.items()}
        model.fit(renumbered(rows.X), renumbered(rows.y), **params)
        for part, name, original in originals:
            setattr(part, name, original)
        return model

    def fit_on(self, rows: Rows, indices: Array, seed: int, n_workers: int = 1) -> Fitted:
        """Fit on a draw or a fold of the rows."""
        if self.splits_rows:
            indices = np.unique(indices)
        columns = indices if self.pairwise else None
        drawn = rows.take(indices, columns)
        if rows.classes is None or np.count_nonzero(drawn.class_counts()) == self.n_classes:
            return Fitted(self.fit(drawn, seed, n_workers), indices, columns, lacks_class=False)
        present, codes = np.unique(drawn.target, return_inverse=True)
        if len(present) < 2:
            raise ValueError("The training rows hold only one class.")
        try:
            model = self.fit(drawn, seed, n_workers)
        except ValueError:  # XGBoost accepts no gap in its labels
            recoded = self.fit(replace(drawn, y=codes), seed, n_workers)
            model = Relabelled(recoded, rows.classes[present])
        return Fitted(model, indices, columns, lacks_class=True)


class Relabelled:
    """A model fitted on labels 0, 1, ..., that answers in the user's labels."""

    def __init__(self, model: Any, classes: Array) -> None:
        self.model = model
        self.classes_ = classes

    def predict(self, X: Any) -> Array:
        return self.classes_[self.model.predict(X)]

    def score(self, X: Any, y: Any, **params: Any) -> Any:
        codes = np.where(np.isin(y, self.classes_), self.classes_.searchsorted(y), -1)
        return self.model.score(X, codes, **params)

    def __getattr__(self, name: str) -> Any:
        if name == "model":  # not set yet, while unpickling
            raise AttributeError(name)
        return getattr(self.model, name)
