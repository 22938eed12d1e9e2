"""The two kinds of result. They share a module because each leads to the other."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from os import PathLike
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike

from ._data.columns import by_name
from ._inference import intervals
from ._inference.diagnostics import check_resamples, warn_once
from ._inference.differences import Contrasts, p_value
from ._inference.distribution import Distributions, ScoreDistribution, Selection
from ._inference.intervals import ConfidenceInterval
from ._metrics.parsing import is_multimetric
from ._predictions import curves
from ._predictions.agreement import checksums
from ._predictions.class_report import Report, ReportRow, plan_report
from ._predictions.rescoring import as_given, read_scoring, rescored, with_classes
from ._predictions.store import STORE_BYTES, Predictions
from ._predictions.subgroups import by_subgroup
from ._predictions.threshold_report import plan_thresholds
from ._report import format_1, gates, sections, serialization, summaries
from ._report.curve_displays import CurveDisplay
from ._report.displays import DistributionDisplay, ForestDisplay, Panel
from ._report.facts import MODEL, Facts, facts_of
from ._report.page import write_page
from ._report.tables import Block, Printable
from ._typing import Array, ByMetric, Data, PerMetric, Scoring, Several, T
from ._warnings import relaying

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

Thresholds = float | Mapping[Any, float] | None


def _each(compute: Callable[[ScoreDistribution], T], doc: str) -> PerMetric[T]:
    return PerMetric(lambda result: result._map(compute), doc=doc)


@dataclass(frozen=True, eq=False, repr=False)
class BootstrapResult(Printable, ByMetric[Scoring]):
    """An estimate with its interval, and all that is needed to compute other intervals.

    Results come from :class:`BootstrapEvaluator` and the functions. With several
    metrics, each number below is a dict by metric name, and ``result[name]`` gives
    the result of one. The entries of a vector are named as in ``recall[setosa]``.
    A result is immutable and picklable.

    Examples
    --------
    >>> from sklearn_bootci import bootstrap_predictions
    >>> y = [0, 1] * 10
    >>> result = bootstrap_predictions(y, y_pred=y, scoring="accuracy", random_state=0)
    >>> result.estimate, round(result.ci.low, 3)
    (1.0, 0.839)
    >>> round(result.interval(confidence_level=0.9).low, 3)
    0.881
    """

    _distributions: Distributions
    _is_multimetric: bool
    _notes: tuple[str, ...] = ()
    _predictions: Predictions | None = None
    _selection: Selection | None = None
    _facts: Facts = ()
    _report: Report | None = None

    def _by_metric(self, values: dict[Any, T]) -> T | dict[Any, T]:
        # A callable that returns a dict gives several metrics too.
        return values if self._is_multimetric or len(values) > 1 else next(iter(values.values()))

    def _map(self, compute: Callable[[ScoreDistribution], T]) -> T | dict[Any, T]:
        return self._by_metric({name: compute(own) for name, own in self._distributions.items()})

    def __getitem__(self, metric: Hashable) -> "BootstrapResult":
        if metric not in self._distributions:
            raise KeyError(f"No metric {metric!r}; this result has {self.metrics}.")
        own = {metric: self._distributions[metric]}
        selection = self._selection and self._selection._replace(
            best_scores={metric: self._selection.best_scores[metric]}
        )
        return replace(
            self, _distributions=own, _is_multimetric=False, _selection=selection, _report=None
        )  # type: ignore[return-value]

    @property
    def confidence_level(self) -> float:
        """The level of ``ci``."""
        return self._first.design.confidence_level

    @property
    def method(self) -> str:
        """The rule behind ``ci``."""
        return self._first.design.method

    @property
    def metrics(self) -> list[Any]:
        """The names of the metrics."""
        return list(self._distributions)

    estimate = _each(lambda own: own.estimate, "The point estimate that ``ci`` belongs to.")
    ci = _each(intervals.interval, "The interval, as ``ConfidenceInterval(low, high)``.")
    scores = _each(lambda own: own.scores, "One score per draw; NaN if undefined or not fitted.")
    n_valid = _each(lambda own: len(own.valid), "The number of draws that have a score.")
    standard_error = _each(summaries.standard_error, 'The standard error of ``method="auto"``.')
    mc_error = _each(summaries.mc_error, "The standard deviation of a bound over other seeds.")

    @PerMetric
    def p_value(self) -> float | dict[Any, float]:
        """For a difference: two-sided, and below 1 - level exactly when ``ci`` excludes 0."""
        if not self._first.is_difference:
            raise AttributeError("Only a difference has a p_value. See Comparison.difference.")
        return self._map(p_value)

    @PerMetric
    def selection_bias(self) -> float | dict[Any, float]:
        """For a search: its own score for the winner, minus ``estimate``.

        For a metric such as R², this includes the gap between a mean over splits and
        the score of their pooled predictions.
        """
        best = self._of_search.best_scores
        return self._by_metric({name: best[name] - self[name].estimate for name in self.metrics})

    @property
    def win_rates(self) -> Array:
        """For a search: each candidate's share of wins, in the order of ``cv_results_``."""
        return np.array(self._of_search.win_rates)

    @overload
    def interval(  # type: ignore[overload-overlap]
        self: ByMetric[Several],
        confidence_level: float | None = ...,
        method: str | None = ...,
        alternative: str = ...,
    ) -> dict[Any, ConfidenceInterval]: ...
    @overload
    def interval(
        self, confidence_level: float | None = ..., method: str | None = ..., alternative: str = ...
    ) -> ConfidenceInterval: ...
    def interval(
        self: Any,
        confidence_level: float | None = None,
        method: str | None = None,
        alternative: str = "two-sided",
    ) -> ConfidenceInterval | dict[Any, ConfidenceInterval]:
        """Compute another interval from the same draws, without refitting.

        Parameters
        ----------
        confidence_level : float, default=None
            None keeps the result's own.
        method : str, default=None
            As in :class:`BootstrapEvaluator`. None keeps the result's own.
        alternative : {"two-sided", "greater", "less"}, default="two-sided"
            As in SciPy: "greater" gives a lower bound, and "less" an upper one. The
            other end is the end of the metric's range.

        Returns
        -------
        ConfidenceInterval
        """
        return self._map(lambda own: intervals.interval(own, confidence_level, method, alternative))

    def require(self, *, at_least: Thresholds = None, at_most: Thresholds = None) -> None:
        """Raise unless one-sided bounds, at the result's level, meet the thresholds.

        It fails when a bound is undefined or rests on fewer than 50 valid draws of
        the scored rows; a default run always has enough. It warns when a pass is within
        Monte Carlo error of failing.

        Parameters
        ----------
        at_least, at_most : float or dict, default=None
            One threshold for every metric, or a dict of thresholds by metric name.

        Raises
        ------
        RequirementError
            An ``AssertionError`` with one sentence per threshold missed.
        """
        gates.require(self._distributions, at_least, at_most)

    @relaying()
    def rescore(self, scoring: T) -> "BootstrapResult[T]":
        """Give the result for other metrics, from kept predictions and with no fit.

        It is what asking for them at the start would have given, but that blocks keep their
        length, and ``n_resamples="auto"`` its number of draws.

        Parameters
        ----------
        scoring : str, callable, Metric, list, tuple or dict
            As in :class:`BootstrapEvaluator`, but for callables of ``(estimator, X, y)``.

        Returns
        -------
        BootstrapResult

        Raises
        ------
        ValueError
            If a metric reads a response, such as ``predict_proba``, that the run did not keep.

        Examples
        --------
        >>> from sklearn_bootci import bootstrap_predictions
        >>> result = bootstrap_predictions([0, 1] * 20, y_pred=[0, 1, 1, 1] * 10, scoring="f1")
        >>> result.rescore("accuracy").estimate
        0.75
        """
        store, found = rescored(*read_scoring(self._kept, scoring), len(self._first.scores))
        checked, notes = check_resamples(found, store.rows)
        warn_once(notes)
        result = result_of(store, checked, scoring, store.notes)
        return replace(result, _notes=(*store.notes, *notes))

    def classification_report(self) -> "BootstrapResult[dict[str, Any]]":
        """Give precision, recall and F1 for each class or label, and their averages.

        It prints as scikit-learn's report does, with an interval on every figure. Each class's
        bounds rest on its own rows. The run must have kept ``predict``, as "accuracy" does.

        Returns
        -------
        BootstrapResult
            Its metrics are named as in ``recall[setosa]``, ``f1_macro`` and ``accuracy``.

        Examples
        --------
        >>> from sklearn_bootci import bootstrap_predictions
        >>> y_true, y_pred = ["cat", "dog"] * 20, ["cat", "dog", "dog", "dog"] * 10
        >>> result = bootstrap_predictions(y_true, y_pred=y_pred, scoring="accuracy")
        >>> result.classification_report().estimate["recall[cat]"]
        0.5
        """
        scoring, report = plan_report(with_classes(self._kept))
        return replace(self.rescore(scoring), _report=report)

    @relaying()
    def at_thresholds(
        self, thresholds: ArrayLike, *, pos_label: Hashable = None
    ) -> "BootstrapResult[dict[str, Any]]":
        """Give sensitivity, specificity, PPV, NPV and net benefit at each threshold, with no fit.

        A row is flagged if its score is at least the threshold. Choose thresholds beforehand: the
        intervals do not allow for picking the best of them.

        Parameters
        ----------
        thresholds : array-like of float
            Probabilities. For a model or a marker that has none, they are on the scale of its
            scores, and there is no net benefit.
        pos_label : label, default=None
            As in :meth:`curve`.

        Returns
        -------
        BootstrapResult
            Its metrics are named as in ``sensitivity[0.2]``, ``ppv[0.2]`` and ``net_benefit[0.2]``.

        Examples
        --------
        >>> from sklearn_bootci import bootstrap_predictions
        >>> y, risk = [0, 0, 1, 1] * 20, [0.1, 0.4, 0.3, 0.8] * 20
        >>> result = bootstrap_predictions(y, y_score=risk, scoring="roc_auc")
        >>> result.at_thresholds([0.2, 0.5]).estimate["sensitivity[0.5]"]
        0.5
        """
        metrics, report = plan_thresholds(self._kept, thresholds, pos_label)
        store, found = rescored(self._kept, metrics, len(self._first.scores))
        return replace(result_of(store, found, metrics, store.notes), _report=report)

    def predictions(self) -> dict[str, Any]:
        """Give the predictions behind the estimate, by response method.

        Out of bag they are the first round of folds', as ``cross_val_predict`` would give
        them. Otherwise they are for the held-out rows. Columns follow the sorted classes; a
        multilabel target has one column per label.

        Returns
        -------
        dict
            An array for each method that the metrics read, such as "predict". Unless there is
            one prediction for every row given, "indices" holds the row of each.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> from sklearn_bootci import BootstrapEvaluator
        >>> evaluator = BootstrapEvaluator(GaussianNB(), scoring="neg_log_loss")
        >>> result = evaluator.fit(*load_iris(return_X_y=True)).result_
        >>> result.predictions()["predict_proba"].shape
        (150, 3)
        """
        return as_given(self._kept)

    @relaying()
    def subgroups(self, labels: Data, *, adjust: bool = True) -> "Comparison[Scoring]":
        """Score each subgroup of the rows, from kept predictions.

        Parameters
        ----------
        labels : array-like of shape (n_samples,)
            A label per row of ``X``, or of ``X_test`` if that was given, by position.
            Missing labels form the subgroup "(missing)", and the others become text.
        adjust : bool, default=True
            Adjust the differences for the number of pairs of subgroups.

        Returns
        -------
        Comparison
            A result per label. Where a metric counts fewer than 10 observations, its
            estimate is NaN and tables say "too small to judge". A subgroup that lies within one
            of the run's groups, such as a site, gets an interval for that site, from its rows.
        """
        subgroups = by_subgroup(self._kept, labels, self._distributions)
        results: dict[Any, BootstrapResult[Scoring]] = {
            s.label: BootstrapResult(s.distributions, self._is_multimetric, s.notes)
            for s in subgroups
        }
        warn_once([f"{s.label}: {note}" for s in subgroups for note in s.notes])
        counts, whole = {s.label: s.counts for s in subgroups}, replace(self, _predictions=None)
        return Comparison(results, adjust, "subgroup", counts, _whole=whole)

    @relaying()
    def curve(
        self, kind: str, *, simultaneous: bool = False, pos_label: Hashable = None
    ) -> curves.Band:
        """Compute a curve with a band, from kept predictions, by ``method="auto"``.

        Parameters
        ----------
        kind : {"roc", "precision_recall", "calibration", "decision"}
            The first two are on a grid of 0.02, 0.04, ..., 0.98. Calibration is smooth, and
            "decision" is net benefit against the threshold. Those two span the predicted risks,
            and need a metric in ``scoring`` that reads probabilities. A regression has
            calibration alone.
        simultaneous : bool, default=False
            Whether the band should hold the whole curve at once, not each point alone.
        pos_label : label, default=None
            The class that is set against the rest, or the label or output. With two classes,
            None takes the one that a metric names, or else 1.

        Returns
        -------
        Band
            A named tuple whose arrays are ``x``, ``estimate``, ``low`` and ``high``. Its
            ``references`` hold the heights of other lines by name, such as "treat all".

        Examples
        --------
        >>> from sklearn_bootci import bootstrap_predictions
        >>> y, risk = [0, 0, 1, 1] * 20, [0.1, 0.4, 0.3, 0.8] * 20
        >>> band = bootstrap_predictions(y, y_score=risk, scoring="roc_auc").curve("decision")
        >>> print(band.x[24], band.estimate[24], band.references["treat all"][24])
        0.5 0.25 0.0
        """
        return curves.band(self._kept, kind, len(self._first.scores), simultaneous, pos_label)

    def plot_distribution(
        self, metric: str | None = None, *, ax: "Axes | None" = None
    ) -> DistributionDisplay:
        """Plot the draws of one metric, by default the first, on ``ax`` or a new figure."""
        own = self[metric := self.metrics[0] if metric is None else metric]._first
        line = summaries.line(own, metric=metric)
        return DistributionDisplay(line, own.valid, self.confidence_level, own.design.mode).plot(ax)

    def plot_forest(self, *, ax: "Axes | None" = None) -> ForestDisplay:
        """Plot each metric's interval, on ``ax`` or a new figure with an axis for each scale."""
        panels = summaries.panels_by_scale(self._distributions)
        return ForestDisplay(panels, self.confidence_level).plot(ax)

    @relaying()
    def plot_curve(
        self,
        kind: str,
        *,
        simultaneous: bool = False,
        pos_label: Hashable = None,
        ax: "Axes | None" = None,
    ) -> CurveDisplay:
        """Plot what :meth:`curve` returns, on ``ax`` or a new figure.

        With many classes or labels and no ``pos_label``, it overlays the six most frequent.
        """
        n_draws = len(self._first.scores)
        bands = curves.bands_by_column(self._kept, kind, n_draws, simultaneous, pos_label)
        return CurveDisplay({band.pos_label: band for band in bands}).plot(ax)

    def to_frame(self) -> "DataFrame":
        """Return a pandas frame with one row per metric."""
        import pandas as pd

        frame = pd.DataFrame(summaries.records(self._distributions)).set_index("metric")
        if self._report is not None:
            sizes = {name: row.size for row in self._report.rows for name in row.metrics}
            frame[self._report.header[-1]] = frame.index.map(sizes)
        return frame

    def to_dict(self) -> dict[str, Any]:
        """Return strict JSON data, with None for NaN, that :meth:`from_dict` loads.

        It holds the intervals, every draw's score, the seed, the library versions and a
        format version. It holds no predictions or other rows of data.
        """
        fields = {"multimetric": self._is_multimetric, "notes": self._notes, "report": self._report}
        fields["facts"] = self._facts
        return serialization.dump_result(self._distributions, self._selection, **fields)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "BootstrapResult[Any]":
        """Load the output of :meth:`to_dict`, with the numbers that it was stored with.

        All will work but what needs predictions: subgroups, curves and other metrics.
        """
        data = serialization.upgraded(data, format_1.upgrade_result)
        distributions, selection = serialization.load_result(data)
        notes, facts, report = tuple(data["notes"]), data.get("facts", ()), data.get("report")
        report = Report(report[0], [ReportRow(*row) for row in report[1]]) if report else None
        return cls(distributions, data["multimetric"], notes, None, selection, facts, report)

    @relaying()
    def to_html(
        self,
        path: str | PathLike[str],
        *,
        title: str = "Model validation",
        subgroups: Data | None = None,
    ) -> None:
        """Write a self-contained report: what was validated, results, curves and methods.

        Parameters
        ----------
        path : str or path-like
            The file to write.
        title : str, default="Model validation"
            The page's heading.
        subgroups : array-like, data frame or dict of array-like, default=None
            Labels as for :meth:`subgroups`. Each column gets a section.
        """
        columns = {} if subgroups is None else by_name(subgroups)
        if not isinstance(columns, Mapping):
            columns = {getattr(columns, "name", None) or "subgroup": columns}
        self._write(path, title, {k: self.subgroups(own)._compared for k, own in columns.items()})

    @property
    def _first(self) -> ScoreDistribution:
        return next(iter(self._distributions.values()))

    @property
    def _of_search(self) -> Selection:
        if self._selection is None:
            raise AttributeError("Only the result of bootstrap_search has this.")
        return self._selection

    @property
    def _kept(self) -> Predictions:
        if self._predictions is None:
            raise ValueError(
                "This result holds no predictions. They are kept for a model's own scores, up "
                f"to {STORE_BYTES // 2**20} MiB, but not for a search, a subgroup or a difference, "
                "nor in to_dict(). Pass the predictions for the rows that you want, or for a "
                "sample of them, to bootstrap_predictions."
            )
        return self._predictions

    def _write(self, path: str | PathLike[str], title: str, subgroups: Mapping[str, Any]) -> None:
        run = self._facts, self._predictions, self._selection, self._report, self._notes
        parts = sections.of_result(self._distributions, *run, subgroups)
        write_page(path, title, parts, self.confidence_level)

    def _blocks(self) -> tuple[list[Block], float]:
        summary = summaries.result_summary(self._distributions, self._selection, self._report)
        return [*summary, *self._notes], self.confidence_level


def result_of(
    store: Predictions, distributions: Distributions, scoring: Any, notes: tuple[str, ...]
) -> BootstrapResult[Any]:
    is_vector = any(own.has_entries and not own.layout.is_dict for own in store.metrics)
    several = is_multimetric(scoring) or is_vector
    return BootstrapResult(distributions, several, notes, store.kept(notes), None, facts_of(store))


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Printable, ByMetric[Scoring]):
    """Models, or subgroups, that were scored on the same draws.

    It comes from :func:`compare_estimators`, :func:`compare_predictions` or
    :meth:`BootstrapResult.subgroups`.

    Attributes
    ----------
    results : dict
        A :class:`BootstrapResult` by name.
    adjust : bool
        Whether differences are adjusted, by max-t, for the number of pairs.

    Examples
    --------
    >>> from sklearn_bootci import compare_predictions
    >>> y = [0, 1] * 50
    >>> comparison = compare_predictions(
    ...     y, y_pred={"good": y, "poor": [0] * 100}, scoring="accuracy", random_state=0
    ... )
    >>> comparison.difference("good", "poor").estimate
    0.5
    >>> comparison.tied_with_best
    ['good']
    """

    results: Mapping[Any, BootstrapResult[Scoring]]
    adjust: bool = True
    _member: str = "model"
    _counts: Mapping[Any, Mapping[str, int]] = field(default_factory=dict)
    _stored: list[Mapping[str, Any]] | None = None
    _whole: BootstrapResult[Any] | None = None  # that subgroups were taken from

    def difference(self, a: Hashable, b: Hashable) -> BootstrapResult[Scoring]:
        """Return ``a`` minus ``b``, with ``estimate``, ``ci``, ``p_value`` and ``require``."""
        for name in a, b:
            if name not in self.results:
                raise KeyError(f"No {self._member} {name!r}; there are {list(self.results)}.")
        distributions = {metric: own.difference(a, b) for metric, own in self._contrasts.items()}
        facts = [fact for fact in self.results[a]._facts if fact[0] != MODEL]
        return BootstrapResult(distributions, self._any._is_multimetric, _facts=facts)

    def differences(self) -> "DataFrame":
        """Return a pandas frame of every pair's difference, ``a`` minus ``b``.

        Returns
        -------
        DataFrame
            Indexed by ``a``, ``b`` and ``metric``, with the names in the order of ``results``. Its
            columns are ``estimate``, ``low``, ``high`` and ``p_value``.

        Examples
        --------
        >>> from sklearn_bootci import compare_predictions
        >>> y = [0, 1] * 50
        >>> models = {"good": y, "poor": [0] * 100}
        >>> comparison = compare_predictions(y, y_pred=models, scoring="accuracy")
        >>> float(comparison.differences().loc[("good", "poor", "accuracy"), "estimate"])
        0.5
        """
        import pandas as pd

        records = [
            summaries.line(own.difference(a, b), a=a, b=b, metric=metric).as_record()
            for a, b in combinations(self.results, 2)
            for metric, own in self._contrasts.items()
        ]
        columns = ["a", "b", "metric", "estimate", "low", "high", "p_value"]
        return pd.DataFrame(records, columns=columns).set_index(columns[:3])

    @PerMetric
    def best(self) -> Hashable | dict[Any, Hashable]:
        """The name with the best estimate; a dict by metric if there are several.

        A metric of unknown direction has None in that dict, and alone raises ``ValueError``.
        """
        return self._any._by_metric({metric: own.best for metric, own in self._ranked.items()})

    @PerMetric
    def tied_with_best(self) -> list[Hashable] | dict[Any, list[Hashable]]:
        """The names that cannot be told from the best, itself included."""
        return self._any._by_metric({metric: own.tied for metric, own in self._ranked.items()})

    def to_frame(self) -> "DataFrame":
        """Return a pandas frame with one row per name and metric."""
        import pandas as pd

        records = [
            record | dict(self._counts.get(name, {}))
            for name, result in self.results.items()
            for record in summaries.records(result._distributions, **{self._member: name})
        ]
        return pd.DataFrame(records).set_index([self._member, "metric"])

    def to_dict(self) -> dict[str, Any]:
        """Return strict JSON data that :meth:`from_dict` loads."""
        data: dict[str, Any] = {"format_version": serialization.FORMAT_VERSION, "members": []}
        for name, result in self.results.items():
            member = {"name": serialization.plain_name(name), "counts": self._counts.get(name)}
            data["members"].append(member | {"result": result.to_dict()})
        contrasts = list(map(serialization.dump_contrasts, self._contrasts.values()))
        data["whole"] = self._whole and self._whole.to_dict()
        return data | {"adjust": self.adjust, "member": self._member, "contrasts": contrasts}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Comparison[Any]":
        """Load the output of :meth:`to_dict`, with the numbers that it was stored with."""
        data = serialization.upgraded(data, format_1.upgrade_comparison)
        results = {m["name"]: BootstrapResult.from_dict(m["result"]) for m in data["members"]}
        counts = {m["name"]: m["counts"] for m in data["members"] if m["counts"]}
        counts = {name: {"rows": own["rows"]} | own for name, own in counts.items()}  # rows first
        whole = data.get("whole") and BootstrapResult.from_dict(data["whole"])
        return cls(results, data["adjust"], data["member"], counts, data["contrasts"], whole)

    def plot_forest(
        self, metric: str | None = None, *, differences: bool = False, ax: "Axes | None" = None
    ) -> ForestDisplay:
        """Plot one metric's interval for every name, or the differences between them.

        Parameters
        ----------
        metric : str, default=None
            None takes the first.
        differences : bool, default=False
            Plot the differences that the summary shows. Two intervals may overlap although
            their difference is clear.
        ax : matplotlib Axes, default=None
            None makes a new figure.

        Returns
        -------
        ForestDisplay
        """
        metric = self._any.metrics[0] if metric is None else self._any[metric].metrics[0]
        if differences:
            panel = Panel(f"difference in {metric}", self._compared.differences(metric))
        else:
            panel = Panel(str(metric), self._compared.lines(metric))
        if not panel.lines:
            raise ValueError(f"Fewer than two {self._member}s can be judged on {metric}.")
        return ForestDisplay([panel], self._any.confidence_level).plot(ax)

    @relaying()
    def plot_curve(
        self,
        kind: str,
        *,
        simultaneous: bool = False,
        pos_label: Hashable = None,
        ax: "Axes | None" = None,
    ) -> CurveDisplay:
        """Overlay each model's :meth:`BootstrapResult.curve`, on ``ax`` or a new figure."""
        options: Any = {"simultaneous": simultaneous, "pos_label": pos_label}
        return CurveDisplay({k: r.curve(kind, **options) for k, r in self.results.items()}).plot(ax)

    @relaying()
    def to_html(self, path: str | PathLike[str], *, title: str = "Model comparison") -> None:
        """Write a self-contained report to ``path``, headed by ``title``."""
        if self._whole is not None:
            return self._whole._write(path, title, {"subgroup": self._compared})
        facts = {name: result._facts for name, result in self.results.items()}
        stores = {name: result._predictions for name, result in self.results.items()}
        parts = sections.of_comparison(self._compared, facts, stores)
        write_page(path, title, parts, self._any.confidence_level)

    @property
    def _any(self) -> BootstrapResult[Scoring]:
        return next(iter(self.results.values()))

    @cached_property
    def _contrasts(self) -> dict[Hashable, Contrasts]:
        # A dict of scores may have an entry for some of the models only.
        each = [result._distributions for result in self.results.values()]
        shared = [metric for metric in each[0] if all(metric in own for own in each)]
        sums = {
            k: checksums(r._predictions) if r._predictions else {} for k, r in self.results.items()
        }
        return {
            metric: Contrasts(
                {name: result._distributions[metric] for name, result in self.results.items()},
                self.adjust,
                {name: own.get(metric) for name, own in sums.items()},
                self._stored[index] if self._stored else None,
            )
            for index, metric in enumerate(shared)
        }

    @property
    def _ranked(self) -> dict[Hashable, Contrasts]:
        if all(own.greater_is_better is None for own in self._contrasts.values()):
            raise ValueError(
                f"No {self._member} is best, since neither greater nor less is known to be better "
                f"for {self._any.metrics}. If one is, use Metric(function, greater_is_better=...)."
            )
        return self._contrasts

    @property
    def _compared(self) -> summaries.Compared:
        notes = [f"{k}: {note}" for k, result in self.results.items() for note in result._notes]
        return summaries.Compared(self._contrasts, self._member, self._counts, notes)

    def _blocks(self) -> tuple[list[Block], float]:
        return summaries.comparison_summary(self._compared), self._any.confidence_level
