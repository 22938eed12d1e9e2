"""How good is the winner of a search, and which simpler candidate is as good?"""

import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import TimeSeriesSplit

from .._arrays.checks import check_count, check_share
from .._arrays.intervals import corrected_t_reach
from .._arrays.schemes import BlockBootstrap
from .._boundary.inputs import read_inputs
from .._boundary.scoring import is_multimetric
from .._boundary.search import FittedSearch
from .._engines.evaluate import evaluate_search
from .._engines.options import read_options
from .result import BootstrapResult, result_of


def bootstrap_search(
    search: Any,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    n_resamples: int | str = 500,
    confidence_level: float = 0.95,
    method: str = "auto",
    resampling: Any = None,
    n_jobs: int | None = None,
    random_state: Any = None,
    memory: Any = None,
    verbose: int = 0,
    **params: Any,
) -> BootstrapResult:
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
        None draws rows, whole groups, or blocks if the search split by time.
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
    if resampling is None and isinstance(search.cv, TimeSeriesSplit | BlockBootstrap):
        resampling = BlockBootstrap(block_length=getattr(search.cv, "block_length", None))
    options = read_options(locals())
    inputs = read_inputs([search.estimator], X, y, groups, None, None, params)
    run = evaluate_search(fitted, inputs, options)
    return result_of(run, options, is_multimetric(search.scoring))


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
        tied = [
            index
            for index, own in enumerate(scores)
            if means[best] - means[index]
            <= corrected_t_reach(scores[best] - own, test_per_train, 1 - self.confidence_level)
        ]
        params = cv_results["params"]
        return min(tied, key=lambda i: (self._complexity_of(params[i]), -means[i]), default=best)

    def _complexity_of(self, params: Mapping[str, Any]) -> Any:
        if callable(self.complexity):
            return self.complexity(params)
        if self.complexity not in params:
            raise ValueError(f"{self.complexity!r} is not among the parameters {list(params)}.")
        return np.inf if params[self.complexity] is None else params[self.complexity]
