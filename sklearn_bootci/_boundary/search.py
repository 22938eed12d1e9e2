"""What a fitted search tried, how it split the rows, and how it chose."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV, check_cv
from sklearn.utils.validation import check_is_fitted

from .._arrays.kernels.base import Array
from .._arrays.variance import finite_mean
from .inner_splits import Split, keeps_whole
from .rows import Rows


class FittedSearch:
    def __init__(self, search: Any) -> None:
        if not isinstance(search, GridSearchCV | RandomizedSearchCV):
            raise TypeError(
                f"Expected a fitted GridSearchCV or RandomizedSearchCV; got {search!r}."
            )
        check_is_fitted(search, "cv_results_")
        if not hasattr(search, "best_index_"):
            raise ValueError("The search has several metrics and no winner. Set its refit.")
        if isinstance(search.cv, Iterator):
            raise ValueError("The search used up its cv. Search with a splitter or a list.")
        self.search = search
        self.estimator = search.estimator
        self.scoring = search.scoring
        self.results = search.cv_results_
        self.best_index = int(search.best_index_)
        self.n_candidates = len(self.results["params"])
        self.fit_seconds = float(np.mean(self.results["mean_fit_time"]))
        means = [values for key, values in self.results.items() if key.startswith("mean_test_")]
        self.survivors = sorted(
            {*np.flatnonzero(np.isfinite(means).any(axis=0)).tolist(), self.best_index}
        )

    def candidates(self) -> list[Any]:
        return [
            clone(self.estimator).set_params(**clone(params, safe=False))
            for params in self.results["params"]
        ]

    def splits(self, rows: Rows, seed: int) -> list[Split]:
        cv = check_cv(deepcopy(self.search.cv), rows.y, classifier=rows.classes is not None)
        if getattr(cv, "random_state", 0) is None:
            object.__setattr__(cv, "random_state", seed % 2**32)
        splits = [(np.asarray(a), np.asarray(b)) for a, b in cv.split(rows.X, rows.y, rows.groups)]
        if rows.groups is not None and not keeps_whole(splits, rows.groups):
            raise ValueError(
                "The search's splitter puts rows of one group on both sides, so its scores "
                "leak. Search again with cv=GroupKFold(), or wrap it in BootstrapEvaluator."
            )
        return splits

    def _key(self, metric: str) -> str:
        return metric if self.search.multimetric_ else "score"

    def best_score(self, metric: str) -> float:
        return float(self.results[f"mean_test_{self._key(metric)}"][self.best_index])

    def choose(self, split_scores: Mapping[str, Array]) -> int:
        """Choose as the search would from other scores, each of shape (candidates, splits)."""
        means = {name: finite_mean(scores, axis=1) for name, scores in split_scores.items()}
        refit = self.search.refit
        if not callable(refit):
            deciding = means[refit] if self.search.multimetric_ else next(iter(means.values()))
            if np.isnan(deciding).all():
                return self.best_index
            return int(np.nanargmax(deciding))
        results = dict(self.results)
        for name, scores in split_scores.items():
            key, mean = self._key(name), means[name]
            results |= {f"split{i}_test_{key}": column for i, column in enumerate(scores.T)}
            results[f"mean_test_{key}"] = mean
            results[f"std_test_{key}"] = np.sqrt(finite_mean((scores - mean[:, None]) ** 2, axis=1))
            results[f"rank_test_{key}"] = rankdata(np.nan_to_num(-mean, nan=np.inf), "min")
        return int(refit(results))
