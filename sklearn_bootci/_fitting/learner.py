"""Fit copies of the user's estimator, seeded and safe from leaks."""

from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.utils import get_tags

from .._data.columns import renumbered
from .._data.routing import fit_routes
from .._data.rows import Rows
from .._data.weights import SCORE_WEIGHT
from .._typing import Array
from .._warnings import capturing
from .inner_splits import InnerSplitter, Lineage, SeededFolds, is_predefined
from .parts import (
    encodes_by_target,
    inner_split,
    is_stock,
    parts_of,
    set_param,
    shuffles_unseeded,
    thread_parameters,
    unfitted_copy,
)
from .validation_sets import ValidationSet, validation_sets


def is_pairwise(estimator: Any) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.pairwise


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
    however deeply that is nested. The same goes for CatBoost's encoding of categories.

    Its inner splits keep groups whole, but for those in the earlier steps of its ``depth``
    outermost pipelines: the user has fitted those steps without groups, and keeps them.
    """

    def __init__(
        self, estimator: Any, rows: Rows, constants: Mapping[str, Any], depth: int = 0
    ) -> None:
        self.template = unfitted_copy(estimator)
        self.constants = constants
        self.pairwise = is_pairwise(estimator)
        self.n_classes = np.count_nonzero(rows.class_counts())
        parts = list(parts_of(self.template))
        self.is_plain = len(parts) == 1 and type(estimator).__module__.startswith("sklearn.")
        self.frozen = [part for part, _ in parts if isinstance(part, FrozenEstimator)]
        self.unseeded = [part for part, params in parts if params.get("random_state", 0) is None]
        self.threaded = [(p, name) for p, params in parts for name in thread_parameters(p, params)]

        splits = [
            (part, own, kind) for part, own in parts if (kind := inner_split(part, own, len(rows)))
        ]
        encodes = any(map(encodes_by_target, [constants, *(params for _, params in parts)]))
        self.splits_rows = bool(splits) or encodes
        self.lineage = Lineage(nested=len(splits) > 1)
        self.rewired = False
        self.ungrouped: list[str] = []  # the parts whose splits cannot keep groups whole
        # What to put back, so that the model that users get shows their own parameters.
        self.originals: list[tuple[Any, str, Any]] = []
        ours = reduce(lambda pipeline, _: pipeline.steps[-1][1], range(depth), self.template)
        grouped = set() if rows.groups is None else {id(part) for part, _ in parts_of(ours)}
        for part, params, kind in splits:
            self._protect(part, params, kind, grouped=id(part) in grouped)
        names = {*rows.metadata, *constants, *["groups"] * (rows.groups is not None)}
        names.discard(SCORE_WEIGHT)
        self.routes = {} if self.is_frozen else fit_routes(self.template, sorted(names))
        self._withdraw_refused_splitters(rows)

    @property
    def is_frozen(self) -> bool:
        return isinstance(self.template, FrozenEstimator)

    @property
    def validation_sets(self) -> list[ValidationSet]:
        return validation_sets(self.template, self.constants) if self.routes else []

    def needless_checks(self, *row_sets: Rows | None) -> set[str]:
        """Name the settings that skip what one fully checked fit has already shown."""
        # Steps can make NaN from a draw, and a search can try parameters that it rejected.
        finite = self.is_plain and all(_is_finite(rows.X) for rows in row_sets if rows is not None)
        skipped = {"assume_finite": finite, "skip_parameter_validation": not self.splits_rows}
        return {name for name, skip in skipped.items() if skip}

    def _protect(self, part: Any, params: Mapping[str, Any], kind: str, grouped: bool) -> None:
        if kind == "cv" and (grouped or is_predefined(params["cv"])):
            self.rewired = True
            self._swap(part, "cv", params["cv"], InnerSplitter(params["cv"], self.lineage))
        elif shuffles_unseeded(part, params):
            folds = SeededFolds(params["cv"], stratified=params["target_type"] != "continuous")
            self._swap(part, "cv", params["cv"], folds)
            self.unseeded.append(folds)
        elif grouped and not (kind == "stopping" and validation_sets(part, self.constants)):
            self.ungrouped.append(type(part).__name__)
        if params.get("early_stopping") == "auto":
            # The distinct rows may number too few to switch it on.
            self._swap(part, "early_stopping", "auto", True)

    def _swap(self, part: Any, name: str, original: Any, replacement: Any) -> None:
        self.originals.append((part, name, original))
        set_param(part, name, replacement)

    def _withdraw_refused_splitters(self, rows: Rows) -> None:
        """Another library's ``cv`` may take only a number. Trial fits show whose does."""
        doubtful = [
            (part, cv)
            for part, name, cv in self.originals
            if name == "cv" and not is_stock(part) and (cv is None or np.isscalar(cv))
        ]
        # Withdraw none, then each alone, then all. If nothing helps, the cause lies elsewhere.
        trials = [[], *([own] for own in doubtful), *[doubtful] * (len(doubtful) > 1)]
        for withdrawn in trials if doubtful and self.rewired else ():
            for part, cv in withdrawn:
                set_param(part, "cv", cv)
            if self._can_fit(rows):
                self.ungrouped += [type(part).__name__ for part, _ in withdrawn]
                return
            for part, cv in withdrawn:
                set_param(part, "cv", InnerSplitter(cv, self.lineage))

    def _can_fit(self, rows: Rows) -> bool:
        with capturing(), suppress(Exception):
            self.fit(rows.copy(), seed=0)
            return True
        return False

    def fit(self, rows: Rows, seed: int, n_workers: int = 1) -> Any:
        # Copying the template with its bookkeeping is quicker than searching each clone.
        model, unseeded, threaded, lineage, originals = deepcopy(
            (self.template, self.unseeded, self.threaded, self.lineage, self.originals),
            {id(part): part for part in self.frozen},
        )
        for offset, part in enumerate(unseeded):
            set_param(part, "random_state", seed + offset)
        for part, name in threaded if n_workers > 1 else ():
            set_param(part, name, 1)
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
        is_whole = np.count_nonzero(drawn.class_counts()) == self.n_classes
        if is_whole or not rows.predicts_classes:
            return Fitted(self.fit(drawn, seed, n_workers), indices, columns, lacks_class=False)
        present, codes = np.unique(drawn.target, return_inverse=True)
        if len(present) < 2:
            raise ValueError("The training rows hold only one class.")
        try:
            model = self.fit(drawn, seed, n_workers)
        except ValueError:  # XGBoost accepts no gap in its labels
            recoded = self.fit(replace(drawn, y=codes), seed, n_workers)
            model = Relabelled(recoded, rows.decode(present))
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
