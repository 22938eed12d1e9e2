"""The meta-estimator."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from typing import Any, Generic, Self

from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ._data.fit_arguments import FitArguments
from ._data.responses import METHODS
from ._data.routing import requests_metadata, routing_enabled
from ._enclosing import find_enclosing
from ._inference.intervals import ConfidenceInterval
from ._last_step import evaluate_pipeline, needs_refits
from ._metrics.parsing import name_scorers
from ._options import Options
from ._procedure import evaluate_one
from ._resampling.schemes import Bootstrap
from ._results import BootstrapResult
from ._typing import (
    Array,
    CrossValidation,
    Data,
    Estimator,
    FittedPerMetric,
    MemoryLike,
    RandomState,
    Scoring,
)

_GROUPS_BEHIND_WRAPPER = (
    "The search or cross-validation around the evaluator was given groups, but a wrapper between "
    "them does not hand those on. Put the evaluator around that wrapper, or enable metadata "
    "routing."
)
_HIDDEN_GROUPS = (
    "This ran in a worker of cross_validate, which does not hand on its groups. If it was given "
    "any, they were ignored here: enable metadata routing, or set its n_jobs=None."
)


def _estimator_has(method: str) -> Callable[[Any], bool]:
    return lambda self: bool(getattr(getattr(self, "estimator_", self.estimator), method))


class BootstrapEvaluator(MetaEstimatorMixin, BaseEstimator, Generic[Scoring]):
    """Fit an estimator, and find how far its score can be trusted.

    What is resampled follows from what you pass:

    - ``fit(X, y)`` refits on draws of the rows and scores the rows that each left out.
      The estimate comes from repeated cross-validation.
    - ``X_test`` and ``y_test``, or ``test_size``, refit likewise and score a fresh draw
      of the held-out rows each time.
    - A ``FrozenEstimator`` is never refitted, and ``X`` and ``y`` are its held-out rows.
    - With a ``cv`` that only looks forward, such as ``TimeSeriesSplit``, the run is a backtest:
      its splits are the only refits, and their predictions are redrawn in blocks.

    As a pipeline's last step it evaluates the whole pipeline, whose earlier steps it refits
    too. Inside a search, it uses the search's ``groups``.

    Parameters
    ----------
    estimator : estimator
        Any estimator that ``cross_validate`` can score, a pipeline or search included.
    scoring : str, callable, Metric, list, tuple or dict, default=None
        As in ``cross_validate``, or a :class:`Metric`, or one of scikit-learn's metric
        functions. None uses the estimator's ``score``.
    n_resamples : int or "auto", default=None
        Number of draws, at most 100,000. None takes what ``method`` needs: for "auto", 20
        out of bag and 28 with held-out rows; for the others, 200; without refits, 1,000.
        "auto" adds draws and repeats of the folds until the Monte Carlo error is 2.5% of the
        interval's width, or 2,000 fits are spent (without refits: 1%, or 20,000 draws).
    cv : int, splitter or list of splits, default=None
        The folds behind an out-of-bag estimate, which is then the score of their pooled
        predictions. A number gives one round of shuffled folds that balance classes and keep
        groups whole. None gives three rounds of 10 folds and of 2, and carries their score
        along the learning curve to all rows. Splits that only look forward make a backtest.
    confidence_level : float, default=0.95
    method : {"auto", "percentile", "basic", "normal", "corrected_t", "bca"}, default="auto"
        "auto" is the rule whose coverage is measured; the others are the textbook ones.
        "corrected_t" is for out-of-bag runs only, and "bca" for frozen models, without blocks.
    resampling : scheme, default=None
        :class:`Bootstrap`, :class:`StratifiedBootstrap`, :class:`GroupBootstrap` or
        :class:`BlockBootstrap`. None draws rows, whole groups when groups are given, or
        blocks when a search inside or around the evaluator splits by time.
    test_size : float or int, default=None
        Share or number of rows (of groups, when they are given) to hold out.
    n_jobs : int, default=None
        Number of joblib workers; -1 takes all cores. One worker leaves the estimator its own
        threads, and several run each refit on one.
    random_state : int, RandomState or Generator, default=None
        Seeds the draws, and any ``random_state`` left unset within the estimator.
    memory : str, path-like or joblib.Memory, default=None
        Where to keep the fits' predictions, so that a run can be resumed or extended.
        With it, a ``random_state`` of None means 0.
    verbose : int, default=0
        1 shows a progress bar.

    Attributes
    ----------
    ci_ : ConfidenceInterval
        Like ``scores_`` and ``estimate_``, a dict by name when there are several metrics.
    scores_ : ndarray of shape (n_resamples,)
        One score per draw; NaN where it was undefined or the fit failed.
    estimate_ : float
        The point estimate that ``ci_`` belongs to.
    estimator_ : estimator
        A clone fitted on all training rows; ``predict`` and the rest delegate to it.
    result_ : BootstrapResult
        Other intervals, tables, plots and reports, without refitting.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn_bootci import BootstrapEvaluator
    >>> X, y = load_iris(return_X_y=True)
    >>> evaluator = BootstrapEvaluator(GaussianNB(), random_state=0).fit(X, y)
    >>> evaluator.ci_.low < 0.95 < evaluator.ci_.high
    True
    """

    ci_: FittedPerMetric[ConfidenceInterval, Scoring]
    scores_: FittedPerMetric[Array, Scoring]
    estimate_: FittedPerMetric[float, Scoring]
    __metadata_request__fit = dict.fromkeys(["groups", "X_test", "y_test", "score_weight"], True)
    __metadata_request__score = {"sample_weight": True}  # noqa: RUF012

    def __init__(
        self,
        estimator: Estimator,
        *,
        scoring: Scoring | None = None,
        n_resamples: int | str | None = None,
        cv: CrossValidation = None,
        confidence_level: float = 0.95,
        method: str = "auto",
        resampling: Bootstrap | None = None,
        test_size: float | None = None,
        n_jobs: int | None = None,
        random_state: RandomState = None,
        memory: MemoryLike = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.scoring = scoring
        self.n_resamples = n_resamples
        self.cv = cv
        self.confidence_level = confidence_level
        self.method = method
        self.resampling = resampling
        self.test_size = test_size
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.memory = memory
        self.verbose = verbose

    def fit(
        self,
        X: Data,
        y: Data | None = None,
        *,
        groups: Data | None = None,
        X_test: Data | None = None,
        y_test: Data | None = None,
        score_weight: Data | float | None = None,
        **params: object,
    ) -> Self:
        """Fit the estimator and run the draws.

        Parameters
        ----------
        X : array-like, data frame, sparse matrix or list of length n_samples
            Taken by position; the estimator does not see a pandas index.
        y : array-like of length n_samples, default=None
            Labels or values, a table of either, or anything else that the estimator and the
            scorers take, such as censored times. None is for an unsupervised estimator.
        groups : array-like of shape (n_samples,), default=None
            Rows with the same value stay together in every draw and split. With
            :class:`BlockBootstrap` or a backtest, they are periods.
        X_test, y_test : array-like, default=None
            Held-out rows. In a pipeline, pass them untransformed.
        score_weight : array-like or 1, default=None
            Weights for the scores alone: one per row (of ``X_test``, if that is given), or 1
            for none. None takes ``sample_weight``, but asks if that would change the classes'
            shares, as weights that balance them do.
        **params : dict
            Passed to the estimator's ``fit``; those with a value per row follow their
            rows. A name ending in ``_test``, such as ``groups_test``, belongs
            to the held-out rows.

        Returns
        -------
        self : BootstrapEvaluator
        """
        options = Options(
            self.n_resamples,
            self.confidence_level,
            self.method,
            self.resampling,
            self.n_jobs,
            self.random_state,
            self.verbose,
            self.memory,
            self.cv,
        )
        around = find_enclosing(self)
        lacks_groups = groups is None and not routing_enabled()  # routing would have brought them
        if lacks_groups and (groups := around.groups) is not None and around.is_behind_wrapper:
            raise ValueError(_GROUPS_BEHIND_WRAPPER)
        if groups is None:
            options.follow([around.cv])
        given = FitArguments(X, y, groups, X_test, y_test, {**params, "score_weight": score_weight})
        run = self.estimator, given, self.scoring, self.test_size, options
        if needs_refits(around.pipelines, self.estimator):
            result, self.estimator_ = evaluate_pipeline(around.pipelines, *run)
        else:
            result, self.estimator_ = evaluate_one(*run)
        if lacks_groups and around.is_in_worker:
            result = replace(result, _notes=(*result._notes, _HIDDEN_GROUPS))
        self.result_: BootstrapResult[Scoring] = result
        self.ci_, self.scores_, self.estimate_ = result.ci, result.scores, result.estimate
        return self

    def _delegate(self, method: str, *args: Any, **params: object) -> Any:
        check_is_fitted(self)
        if params and routing_enabled():
            params = process_routing(self, method, **params).estimator[method]
        return getattr(self.estimator_, method)(*args, **params)

    @available_if(_estimator_has("predict"))
    def predict(self, X: Data, **params: object) -> Array:
        """Call ``estimator_.predict``."""
        return self._delegate("predict", X, **params)

    @available_if(_estimator_has("predict_proba"))
    def predict_proba(self, X: Data, **params: object) -> Array:
        """Call ``estimator_.predict_proba``."""
        return self._delegate("predict_proba", X, **params)

    @available_if(_estimator_has("predict_log_proba"))
    def predict_log_proba(self, X: Data, **params: object) -> Array:
        """Call ``estimator_.predict_log_proba``."""
        return self._delegate("predict_log_proba", X, **params)

    @available_if(_estimator_has("decision_function"))
    def decision_function(self, X: Data, **params: object) -> Array:
        """Call ``estimator_.decision_function``."""
        return self._delegate("decision_function", X, **params)

    @available_if(_estimator_has("score"))
    def score(
        self, X: Data, y: Data | None = None, sample_weight: Data | None = None, **params: object
    ) -> float:
        """Call ``estimator_.score``, whatever ``scoring`` is."""
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        return self._delegate("score", X, y, **weights, **params)

    @property
    def classes_(self) -> Array:
        """The class labels of ``estimator_``."""
        return self.estimator_.classes_

    @property
    def n_features_in_(self) -> int:
        """The number of features that ``estimator_`` saw."""
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> Array:
        """The names of the features that ``estimator_`` saw."""
        return self.estimator_.feature_names_in_

    def get_metadata_routing(self) -> MetadataRouter:
        """Describe how metadata reaches the estimator and the scorers."""
        mapping = MethodMapping()
        for method in "fit", "score", *METHODS:
            mapping.add(caller=method, callee=method)
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        router.add(estimator=self.estimator, method_mapping=mapping)
        for name, scorer in name_scorers(self.scoring, self.estimator).items():
            if requests_metadata(scorer):
                mapping = MethodMapping().add(caller="fit", callee="score")
                router.add(method_mapping=mapping, **{f"scorer {name}": scorer})
        return router

    def _repr_mimebundle_(self, **kwargs: object) -> dict[str, str]:
        bundle = super()._repr_mimebundle_(**kwargs)
        if hasattr(self, "result_"):
            bundle["text/plain"] += f"\n\n{self.result_}"
            if "text/html" in bundle:
                bundle["text/html"] = self.result_._repr_html_() + bundle["text/html"]
        return bundle

    @property
    def _repr_html_(self) -> Callable[[], str]:
        """Show the interval above scikit-learn's diagram, where that is switched on."""
        super()._repr_html_  # noqa: B018
        return lambda: self._repr_mimebundle_()["text/html"]

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), deepcopy(get_tags(self.estimator))
        tags.estimator_type = inner.estimator_type
        tags.classifier_tags = inner.classifier_tags
        tags.regressor_tags = inner.regressor_tags
        tags.input_tags = inner.input_tags
        tags.target_tags = inner.target_tags
        return tags
