"""What the parts of an estimator do, as far as their parameters say."""

from collections.abc import Iterator, Mapping
from inspect import signature
from typing import Any, Literal

import joblib
import numpy as np
import sklearn
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import RidgeClassifierCV, RidgeCV
from sklearn.multioutput import ClassifierChain, RegressorChain
from sklearn.preprocessing import TargetEncoder

Params = Mapping[str, Any]

# Histogram boosting stops early above this many rows unless told otherwise.
_AUTO_STOPPING_ROWS = 10_000
# scikit-learn's name for a number of threads, then LightGBM's and XGBoost's other ones.
_THREAD_PARAMETERS = "n_jobs", "num_threads", "num_thread", "nthread", "nthreads"
_ENCODER_TAKES_SPLITTER = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 9)


def unfitted_copy(value: Any) -> Any:
    """Clone, also where ``get_params`` gives copies, as CatBoost's does of ``cat_features``."""
    if type(value) in (list, tuple):
        return type(value)(map(unfitted_copy, value))
    try:
        return clone(value, safe=False)
    except RuntimeError:
        params = {name: unfitted_copy(own) for name, own in value.get_params(deep=False).items()}
        copy = type(value)(**params)
        kept = copy.get_params(deep=False)
        if any(
            v is not kept[k] and joblib.hash(v) != joblib.hash(kept[k]) for k, v in params.items()
        ):
            raise
        return copy


def parts_of(value: Any) -> Iterator[tuple[Any, Params]]:
    """Yield every estimator and splitter in a parameter tree, with its parameters."""
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from parts_of(item)
    elif isinstance(value, type):
        return
    elif hasattr(value, "get_params"):
        params = {} if isinstance(value, FrozenEstimator) else value.get_params(deep=False)
        yield value, params
        yield from parts_of(params)
    elif hasattr(value, "get_n_splits"):
        yield value, getattr(value, "__dict__", {})


def set_param(part: Any, name: str, value: Any) -> None:
    # The stock set_params does no more than this, after a slow look at the signature.
    if getattr(type(part), "set_params", BaseEstimator.set_params) is BaseEstimator.set_params:
        object.__setattr__(part, name, value)
    else:
        part.set_params(**{name: value})


def is_stock(part: Any) -> bool:
    """Say whether scikit-learn defines the part's parameters."""
    return getattr(part.__init__, "__module__", "").startswith("sklearn.")


def inner_split(part: Any, params: Params, n_rows: int) -> Literal["cv", "fixed", "stopping", None]:
    """Say how a part splits its training rows, if it does.

    "cv" takes a splitter and "fixed" does not. "stopping" sets rows aside to stop early.
    """
    if not hasattr(part, "get_params"):  # a repeated splitter has a cv of its own
        return None
    if (cv := params.get("cv", False)) is None:
        if isinstance(part, ClassifierChain | RegressorChain):
            return None
        # None is five folds by convention. But ridge means leave-one-out, and mlxtend none.
        own = signature(part.__init__).parameters.get("cv")
        is_default = is_stock(part) or (own is not None and own.default is None)
        return "cv" if is_default and not isinstance(part, RidgeCV | RidgeClassifierCV) else "fixed"
    if not (isinstance(cv, bool | str) or (np.isscalar(cv) and cv == 0)):
        return "fixed" if isinstance(part, TargetEncoder) and not _ENCODER_TAKES_SPLITTER else "cv"
    # libsvm's calibration, CatBoost's validation share, and skorch's.
    if (
        params.get("probability") is True
        or params.get("eval_fraction")
        or params.get("train_split")
    ):
        return "fixed"
    return "stopping" if _stops_on_own_rows(params, n_rows) else None


def _stops_on_own_rows(params: Params, n_rows: int) -> bool:
    if "early_stopping" not in params:
        return bool(params.get("validation_fraction") and params.get("n_iter_no_change", True))
    if (stops := params["early_stopping"]) == "auto":
        return n_rows > _AUTO_STOPPING_ROWS
    # To LightGBM it is a number of rounds, on a validation set.
    return bool(stops) and (isinstance(stops, bool | np.bool_) or "validation_fraction" in params)


def encodes_by_target(params: Params) -> bool:
    """CatBoost encodes these columns from the labels of earlier rows, a row's copies included."""
    names = "cat_features", "text_features", "embedding_features"
    given = (value for name, value in params.items() if name.rpartition("__")[2] in names)
    return any(value is not None and np.size(value) for value in given)


def shuffles_unseeded(part: Any, params: Params) -> bool:
    """From scikit-learn 1.9, the way to seed a ``TargetEncoder`` is to give it a splitter."""
    if not (isinstance(part, TargetEncoder) and _ENCODER_TAKES_SPLITTER):
        return False
    is_unseeded = isinstance(params.get("random_state", ""), str)
    return is_unseeded and params.get("shuffle") is not False and np.isscalar(params["cv"])


def thread_parameters(part: Any, params: Params) -> list[str]:
    """Name the parameters through which a part could start threads that no pool limits."""
    # None means one job in scikit-learn, but every core in LightGBM.
    serial = (1, None) if is_stock(part) else (1,)
    names = [name for name in _THREAD_PARAMETERS if params.get(name, 1) not in serial]
    # CatBoost's get_params leaves out whatever is at its default.
    if not is_stock(part) and "thread_count" in signature(part.__init__).parameters:
        names.append("thread_count")
    return names
