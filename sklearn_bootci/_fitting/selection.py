"""What a fitted search tried, how it split the rows, and how it chooses."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.utils.validation import check_is_fitted

from .._data.rows import Rows
from .._inference.variance import finite_mean
from .._metrics.declaration import sign_in_scikit_learn
from .._metrics.parsing import name_scorers
from .._metrics.weighted import names_of, score_once
from .._predictions.store import Predictions
from .._resampling.given_splits import TrainTest, read_splits
from .._resampling.samplers import Stream, generator
from .._typing import Array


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
        scorers = name_scorers(search.scoring, search.estimator)
        self.signs: dict[Hashable, int] = {k: sign_in_scikit_learn(s) for k, s in scorers.items()}
        self.results = search.cv_results_
        self.best_index = int(search.best_index_)
        self.n_candidates = len(self.results["params"])
        self.fit_seconds = float(np.mean(self.results["mean_fit_time"]))
        means = [values for key, values in self.results.items() if key.startswith("mean_test_")]
        self.survivors = sorted(
            {*np.flatnonzero(np.isfinite(means).any(axis=0)).tolist(), self.best_index}
        )

    def candidate(self, index: int) -> Any:
        params = clone(self.results["params"][index], safe=False)
        return clone(self.search.estimator).set_params(**params)

    def splits(self, rows: Rows, seed: int) -> list[TrainTest]:
        remedy = "Search again with cv=GroupKFold(), or wrap the search in BootstrapEvaluator."
        return read_splits(self.search.cv, rows, seed, remedy)

    def _key(self, metric: Hashable) -> Hashable:
        return metric if self.search.multimetric_ else "score"

    def best_score(self, metric: Hashable) -> float:
        score = self.results[f"mean_test_{self._key(metric)}"][self.best_index]
        return self.signs.get(metric, 1) * float(score)

    def choose(self, split_scores: Mapping[Hashable, Array]) -> int:
        """Choose as the search would from other scores, each of shape (candidates, splits)."""
        split_scores = {k: self.signs.get(k, 1) * scores for k, scores in split_scores.items()}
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

    def reselect(self, candidates: Mapping[int, Predictions], draws: range) -> tuple[Array, Array]:
        """Repeat the choice on each draw. Give the winners, and their scores out of bag.

        This is bootstrap bias-corrected cross-validation (Tsamardinos et al., 2018).
        """
        first = next(iter(candidates.values()))
        n_rows, metrics, names = len(first.rows), first.metrics, names_of(first.metrics)
        in_bag, out_of_bag = np.zeros((2, len(draws), n_rows), dtype=np.int32)
        is_scored = np.bincount(np.hstack([f.indices for f in first.folds]), minlength=n_rows) > 0
        for draw, number in enumerate(draws):
            rng = generator(first.design.seed, Stream.DRAW, number)
            train, test = first.sampler.out_of_bag(rng, among=is_scored)
            in_bag[draw], out_of_bag[draw, test] = np.bincount(train, minlength=n_rows), 1
        by_split = np.full((len(draws), len(names), self.n_candidates, first.n_folds), np.nan)
        for fold, fit in enumerate(first.folds):
            tested, counts = first.of_fit(fit), in_bag[:, fit.indices]
            for index, store in candidates.items():
                predicted = tested._replace(responses=store.folds[fold].responses)
                by_split[:, :, index, fold] = score_once(metrics, predicted, counts)
        winners = np.array([self.choose(dict(zip(names, own, strict=True))) for own in by_split])
        scores = np.empty((len(draws), len(names)))
        for index in np.unique(winners):
            pooled, won = candidates[index].centre(), winners == index
            scores[won] = score_once(metrics, pooled, out_of_bag[won][:, pooled.rows.positions])
        return winners, scores
