"""How good is the winner of a search, and which simpler candidate is as good?"""

import re
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from ._data.fit_arguments import FitArguments, read_fit_data
from ._fitting.description import describe_model
from ._fitting.parallel import refit
from ._fitting.plan import Plan
from ._fitting.selection import FittedSearch
from ._inference.distribution import Distributions, ScoreDistribution, Selection
from ._inference.intervals import corrected_t_half_width
from ._inference.monte_carlo import Budget
from ._inference.variance import finite_mean, standard_error
from ._metrics.parsing import is_multimetric
from ._options import Options, progress
from ._predictions.fixed_scores import FixedScores, open_fixed
from ._predictions.gathering import gather
from ._predictions.store import Predictions
from ._procedure import Results, infer
from ._report.facts import facts_of
from ._resampling.samplers import COUNTS_PER_BLOCK
from ._resampling.schemes import Bootstrap
from ._results import BootstrapResult
from ._typing import Array, Data, Estimator, MemoryLike, RandomState
from ._validation import check_count, check_share
from ._warnings import relaying

_FLOOR_DRAWS = 500


@relaying()
def bootstrap_search(
    search: Estimator,
    X: Data,
    y: Data,
    *,
    groups: Data | None = None,
    n_resamples: int | str = 500,
    confidence_level: float = 0.95,
    method: str = "auto",
    resampling: Bootstrap | None = None,
    n_jobs: int | None = None,
    random_state: RandomState = None,
    memory: MemoryLike = None,
    verbose: int = 0,
    **params: object,
) -> BootstrapResult[Any]:
    """Correct a search's best score for the luck of having been chosen.

    Every candidate is fitted once more on the search's splits. On each draw of their
    out-of-fold predictions the search's choice is made again, and the winner is scored
    on the rows left out (BBC-CV).

    Parameters
    ----------
    search : GridSearchCV or RandomizedSearchCV
        Already fitted. Its ``scoring``, ``cv`` and ``refit`` are followed.
    X, y, groups, **params
        What the search was fitted with.
    n_resamples : int or "auto", default=500
        Number of draws. They need no fits.
    resampling : scheme, default=None
        None draws rows, whole groups, or blocks if the search's splits only look forward.
    confidence_level, method, n_jobs, random_state, memory, verbose
        As in :class:`BootstrapEvaluator`.

    Returns
    -------
    BootstrapResult
        With ``selection_bias`` and ``win_rates``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn_bootci import bootstrap_search
    >>> X, y = np.random.default_rng(0).normal(size=(100, 5)), [0, 1] * 50
    >>> search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": range(1, 20)}).fit(X, y)
    >>> result = bootstrap_search(search, X, y, random_state=0)
    >>> result.selection_bias > 0
    True
    """
    fitted = FittedSearch(search)
    scoring = fitted.search.scoring
    options = Options(
        n_resamples, confidence_level, method, resampling, n_jobs, random_state, verbose, memory
    )
    options.follow([fitted.search.cv])
    given = FitArguments(X, y, groups, params=params)
    data = read_fit_data([fitted.search.estimator], given, options.in_blocks)
    splits = fitted.splits(data.train, options.seed)
    plan = Plan(list(map(fitted.candidate, fitted.survivors)), data, scoring, options, splits)
    stores = _predict_candidates(fitted, plan)
    best, blocks = stores[fitted.best_index], list[tuple[Array, Array]]()
    best.model_text = describe_model(fitted.search, fitted.search)
    pooled, n_rows = best.centre(), len(best.rows)
    size = max(COUNTS_PER_BLOCK // max(len(pooled.rows), n_rows), 1)
    n_failed = fitted.n_candidates - len(stores)
    notes = (f"{n_failed} candidates failed on some split and were left out.",) if n_failed else ()
    floors = _in_long_blocks(plan, best) if options.measures_blocks else {}

    def score(budget: Budget) -> Results:
        more = range(sum(len(winners) for winners, _ in blocks), budget.n_draws)
        with progress(verbose, len(more)) as advance:
            for draws in (more[start : start + size] for start in range(0, len(more), size)):
                blocks.append(fitted.reselect(stores, draws))
                advance(len(draws))
        winners, scores = map(np.concatenate, zip(*blocks, strict=True))
        found = gather(best, pooled, finite_mean(scores, axis=0), scores)
        found = {name: _no_narrower(own, floors.get(name)) for name, own in found.items()}
        wins = tuple((np.bincount(winners, minlength=fitted.n_candidates) / len(winners)).tolist())
        selection = Selection({k: fitted.best_score(k) for k in found}, fitted.best_index, wins)
        fields = is_multimetric(scoring), notes + plan.notes, None, selection, facts_of(best)
        return {"": BootstrapResult(found, *fields)}

    return infer(score, Budget(options.n_resamples, plan.design), plan.drawn_rows)[""]


def _predict_candidates(search: FittedSearch, plan: Plan) -> dict[int, Predictions]:
    """Fit every candidate on every split, and give the stores of those that never failed."""
    best, n_models = search.survivors.index(search.best_index), len(plan.learners)
    if not all(metric.kernel for metric in plan.metrics[best]):
        plan.metrics = [plan.fit_in_full(best).metrics] * n_models
    if any(metric.needs_model for metric in plan.metrics[best]):
        raise ValueError(
            "The search's scorer reads the model itself, so it cannot score stored "
            "predictions. Wrap the search in BootstrapEvaluator instead."
        )
    plan.fit_seconds = search.fit_seconds
    plan.design = plan.design._replace(n_fits=(n_models - 1) * plan.n_folds)  # besides its own
    stores = [plan.open_store(model) for model in range(n_models)]
    refit(plan, stores, n_repeats=1, n_draws=0)
    errors = [next((fit.error for fit in store.folds if fit.error), None) for store in stores]
    if errors[best]:
        raise ValueError(f"The search's winner failed on this data: {errors[best]}")
    return {i: s for i, s, error in zip(search.survivors, stores, errors, strict=True) if not error}


def _in_long_blocks(plan: Plan, best: Predictions) -> Distributions:
    """Redraw the winner's predictions in blocks that span their dependence.

    The choice itself is repeated on plain blocks, since long ones leave too little out of bag.
    """
    pooled, options = best.centre().distinct(), copy(plan.options)
    rows = plan.drawn_rows.take(np.arange(len(best.rows))[pooled.rows.positions])
    models = {"": (best.metrics, pooled.responses, None)}
    store = open_fixed("fixed", rows, options.sampler(rows), models, options)[""]
    return FixedScores([store]).distributions(_FLOOR_DRAWS)[0] if options.reach else {}


def _no_narrower(own: ScoreDistribution, floor: ScoreDistribution | None) -> ScoreDistribution:
    if floor is None or (se := standard_error(floor)[0]) <= standard_error(own)[0]:
        return own
    info = own.info._replace(min_standard_error=se, n_independent=floor.info.n_independent)
    return replace(own, info=info)


@dataclass(frozen=True)
class SimplestTied:
    """A ``refit=`` rule: the simplest candidate that the best does not clearly beat.

    Each candidate is compared with the best by a one-sided corrected t-test on their
    paired split scores.

    Parameters
    ----------
    complexity : str or callable
        The name of a parameter that grows with complexity, where None counts as
        unlimited; or a function from a candidate's parameters to a sortable value.
    metric : str, default="score"
        Which metric decides, when the search has several.
    confidence_level : float, default=0.95
        A higher level ties more candidates with the best.
    n_folds : int, default=None
        Folds per repeat. Set it for repeated or shuffled splits (10 for a test share
        of 10%); None assumes that the splits are one round of K-fold.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from sklearn_bootci import SimplestTied
    >>> tree, grid = DecisionTreeClassifier(random_state=0), {"max_depth": [1, 2, 4, None]}
    >>> search = GridSearchCV(tree, grid, refit=SimplestTied("max_depth"))
    >>> search.fit(*load_iris(return_X_y=True)).best_params_
    {'max_depth': 2}
    """

    complexity: str | Callable[[Mapping[str, Any]], Any]
    _: KW_ONLY
    metric: str = "score"
    confidence_level: float = 0.95
    n_folds: int | None = None

    def __post_init__(self) -> None:
        check_share("confidence_level", self.confidence_level, 0.95)
        if self.n_folds is not None:
            check_count("n_folds", self.n_folds, 2)

    def __call__(self, cv_results: Mapping[str, Any]) -> int:
        """Return the index of the chosen candidate."""
        pattern = re.compile(rf"split\d+_test_{re.escape(self.metric)}")
        scores = np.array([cv_results[key] for key in cv_results if pattern.fullmatch(key)]).T
        if scores.ndim < 2 or scores.shape[1] < 2:
            raise ValueError(f"The search has no scores for {self.metric!r} on two or more splits.")
        means = np.asarray(cv_results[f"mean_test_{self.metric}"])
        best = int(np.nanargmax(means))
        test_per_train = 1 / ((self.n_folds or scores.shape[1]) - 1)
        tail = 1 - self.confidence_level
        margins = [corrected_t_half_width(scores[best] - s, test_per_train, tail) for s in scores]
        tied = np.flatnonzero(means[best] - means <= margins).tolist()
        params = cv_results["params"]
        return min(tied, key=lambda i: (self._complexity_of(params[i]), -means[i]), default=best)

    def _complexity_of(self, params: Mapping[str, Any]) -> Any:
        if callable(self.complexity):
            return self.complexity(params)
        if self.complexity not in params:
            raise ValueError(f"{self.complexity!r} is not among the parameters {list(params)}.")
        return np.inf if params[self.complexity] is None else params[self.complexity]
