"""The result that every entry point returns."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .._arrays import storage
from .._arrays.differences import equivalent_tests, p_value
from .._arrays.intervals import interval
from .._arrays.monte_carlo import wobble
from .._arrays.record import Evidence, Record, Selection
from .._arrays.variance import standard_error
from .._engines.archive import ARCHIVE_BYTES, Archive
from .._engines.breakdown import along_curve, available_curves
from .._engines.evaluate import Evaluation
from .._engines.options import Options
from .._views.displays import Band, CurveDisplay, DistributionDisplay, ForestDisplay
from .._views.page import Section, write_page
from .._views.tables import Block, Line, as_html, as_text, rounded
from .._views.verdict import judge
from .._views.wording import methods_paragraph, purpose
from ..exceptions import BootstrapWarning, RequirementError

if TYPE_CHECKING:
    from .comparison import Comparison


@dataclass(frozen=True, eq=False, repr=False)
class BootstrapResult:
    """An estimate with its interval, and all that is needed to compute other intervals.

    Results come from :class:`BootstrapEvaluator` and the functions. With several
    metrics, each number below is a dict by metric name, and ``result[name]`` gives
    the result of one. A result is immutable and picklable.

    Attributes
    ----------
    confidence_level : float
    method : str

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

    _record: Record
    confidence_level: float
    method: str
    _is_multimetric: bool
    _archive: Archive | None = None

    def _each(self, compute: Callable[[Evidence], Any]) -> Any:
        values = {name: compute(evidence) for name, evidence in self._record.evidence.items()}
        return values if self._is_multimetric else next(iter(values.values()))

    def __getitem__(self, metric: str) -> Self:
        if metric not in self._record.evidence:
            raise KeyError(f"No metric {metric!r}; this result has {self.metrics}.")
        record = replace(self._record, evidence={metric: self._record.evidence[metric]})
        return replace(self, _record=record, _is_multimetric=False)

    @property
    def metrics(self) -> list[str]:
        """The names of the metrics."""
        return list(self._record.evidence)

    @property
    def estimate(self) -> Any:
        """The point estimate that ``ci`` belongs to."""
        return self._each(lambda evidence: evidence.estimate)

    @property
    def ci(self) -> Any:
        """The interval, as ``ConfidenceInterval(low, high)``."""
        return self.interval()

    @property
    def scores(self) -> Any:
        """One score per draw; NaN where it was undefined or the fit failed."""
        return self._each(lambda evidence: evidence.scores)

    @property
    def n_valid(self) -> Any:
        """The number of draws that have a score."""
        return self._each(lambda evidence: len(evidence.valid))

    @property
    def standard_error(self) -> Any:
        """The standard error of the estimate, as ``method="auto"`` reckons it."""
        return self._each(lambda evidence: standard_error(evidence, self._record.design)[0])

    @property
    def mc_error(self) -> Any:
        """The standard deviation that a bound would have over other seeds."""
        design, level = self._record.design, self.confidence_level
        return self._each(lambda evidence: wobble(evidence, design, level, self.method).total)

    @property
    def p_value(self) -> Any:
        """For a difference: two-sided, and below 1 - level exactly when ``ci`` excludes 0."""
        if not self._first.is_difference:
            raise AttributeError("Only a difference has a p_value. See Comparison.difference.")
        return self._each(lambda evidence: p_value(evidence, self._record.design, self.method))

    @property
    def selection_bias(self) -> Any:
        """For a search: its own score for the winner, minus ``estimate``.

        For a metric such as R², this includes the gap between a mean over splits and
        the score of their pooled predictions.
        """
        best = self._selection.best_scores
        bias = {name: best[name] - self[name].estimate for name in self.metrics}
        return bias if self._is_multimetric else bias[self.metrics[0]]

    @property
    def win_rates(self) -> np.ndarray:
        """For a search: each candidate's share of wins, in the order of ``cv_results_``."""
        return np.array(self._selection.win_rates)

    def interval(
        self,
        confidence_level: float | None = None,
        method: str | None = None,
        alternative: str = "two-sided",
    ) -> Any:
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
        level = self.confidence_level if confidence_level is None else confidence_level
        design, rule = self._record.design, method or self.method
        return self._each(lambda evidence: interval(evidence, design, level, rule, alternative))

    def require(self, *, at_least: Any = None, at_most: Any = None) -> None:
        """Raise unless one-sided bounds, at the result's level, meet the thresholds.

        It fails when a bound is undefined or rests on fewer than 50 valid draws. It
        warns when a pass is within Monte Carlo error of failing.

        Parameters
        ----------
        at_least, at_most : float or dict, default=None
            One threshold for every metric, or a dict of thresholds by metric name.

        Raises
        ------
        RequirementError
            An ``AssertionError`` with one sentence per threshold missed.
        """
        design, level = self._record.design, self.confidence_level
        verdicts = [
            judge(name, self[name]._first, design, level, self.method, side, limit)
            for side, limits in (("at least", at_least), ("at most", at_most))
            for name, limit in self._thresholds(limits).items()
        ]
        if not verdicts:
            raise ValueError("require needs a threshold: at_least or at_most.")
        if missed := [verdict.sentence for verdict in verdicts if not verdict.met]:
            raise RequirementError("\n".join(missed))
        if close := [verdict.sentence for verdict in verdicts if verdict.could_flip]:
            warnings.warn("\n".join(close), BootstrapWarning, stacklevel=2)

    def _thresholds(self, limits: Any) -> Mapping[str, float]:
        if not isinstance(limits, Mapping):
            limits = {} if limits is None else dict.fromkeys(self.metrics, limits)
        for name, limit in limits.items():
            if name not in self.metrics:
                raise ValueError(f"No metric {name!r}; this result has {self.metrics}.")
            if not isinstance(limit, Real) or not np.isfinite(float(limit)):
                raise ValueError(f"A threshold must be a finite number; got {limit!r}.")
        return limits

    def subgroups(self, labels: Any, *, adjust: bool = True) -> "Comparison":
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
            estimate is NaN and tables say "too small to judge".
        """
        from .comparison import of_subgroups

        return of_subgroups(self, labels, adjust)

    def curve(self, kind: str, *, simultaneous: bool = False) -> Band:
        """Compute a curve with a band, from kept predictions, by ``method="auto"``.

        Parameters
        ----------
        kind : {"roc", "precision_recall", "calibration"}
            The first two are on a grid of 0.02, 0.04, ..., 0.98. Calibration uses ten
            equal bins, and needs a metric in ``scoring`` that reads probabilities.
        simultaneous : bool, default=False
            Whether the band should hold the whole curve at once, not each point alone.

        Returns
        -------
        Band
            A named tuple whose arrays are ``x``, ``estimate``, ``low`` and ``high``.
        """
        x, points, pos_label = along_curve(self._kept(), kind)
        level = self.confidence_level
        n_tests = equivalent_tests(points, level, pairs=False) if simultaneous else 1.0
        points = [replace(point, n_tests=n_tests) for point in points]
        low, high = np.array([interval(p, self._record.design, level, "auto") for p in points]).T
        estimates = np.array([point.estimate for point in points])
        return Band(kind, x, estimates, low, high, level, simultaneous, pos_label)

    def plot_distribution(
        self, metric: str | None = None, *, ax: Any = None
    ) -> DistributionDisplay:
        """Plot the draws of one metric, by default the first, on ``ax`` or a new figure."""
        return self[metric or self.metrics[0]]._distribution().plot(ax)

    def plot_forest(self, *, ax: Any = None) -> ForestDisplay:
        """Plot every metric's interval, on ``ax`` or a new figure."""
        return ForestDisplay(self._lines(), self.confidence_level, "estimate").plot(ax)

    def plot_curve(self, kind: str, *, simultaneous: bool = False, ax: Any = None) -> CurveDisplay:
        """Plot what :meth:`curve` returns, on ``ax`` or a new figure."""
        return CurveDisplay(self.curve(kind, simultaneous=simultaneous)).plot(ax)

    def summary(self) -> None:
        """Print a table and what its intervals are for. ``str(result)`` is the same text."""
        print(self)

    def to_frame(self) -> Any:
        """Return a pandas frame with one row per metric."""
        import pandas as pd

        return pd.DataFrame(self._records()).set_index("metric")

    def to_dict(self) -> dict[str, Any]:
        """Return strict JSON data, with None for NaN, that :meth:`from_dict` loads.

        It holds the intervals, every draw's score, the seed, the library versions and a
        format version. It holds no predictions or other rows of data.
        """
        return storage.dump(self._record) | {
            "confidence_level": self.confidence_level,
            "method": self.method,
            "multimetric": self._is_multimetric,
            "intervals": storage.plain(self._records()),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Load the output of :meth:`to_dict`. All but subgroups and curves will work."""
        return cls(
            storage.load(data), data["confidence_level"], data["method"], data["multimetric"]
        )

    def to_html(
        self, path: str | PathLike[str], *, title: str = "Model validation", subgroups: Any = None
    ) -> None:
        """Write a self-contained report: table, trouble, plots and a methods paragraph.

        Parameters
        ----------
        path : str or path-like
            The file to write.
        title : str, default="Model validation"
            The page's heading.
        subgroups : array-like, data frame or dict of array-like, default=None
            Labels as for :meth:`subgroups`. Each column gets a section.
        """
        kinds = [] if self._archive is None else available_curves(self._archive)
        methods = methods_paragraph(self._record, self.confidence_level, self.method)
        sections = [
            Section("Results", self._findings()),
            Section("Trouble with draws", self._record.notes),
            Section("Curves", displays=[CurveDisplay(self.curve(kind)) for kind in kinds]),
            *(
                self.subgroups(labels)._section(f"By {name}")
                for name, labels in _columns(subgroups).items()
            ),
            Section("Draws", displays=[self[name]._distribution() for name in self.metrics]),
            Section("Methods", [methods]),
        ]
        write_page(path, title, sections, self.confidence_level)

    def __repr__(self) -> str:
        return as_text([*self._findings(), *self._record.notes], self.confidence_level)

    def _repr_html_(self) -> str:
        return as_html([*self._findings(), *self._record.notes], self.confidence_level)

    @property
    def _first(self) -> Evidence:
        return next(iter(self._record.evidence.values()))

    @property
    def _selection(self) -> Selection:
        if self._record.selection is None:
            raise AttributeError("Only the result of bootstrap_search has this.")
        return self._record.selection

    def _kept(self) -> Archive:
        if self._archive is None:
            raise ValueError(
                "This result holds no predictions. They are kept for a model's own scores, up "
                f"to {ARCHIVE_BYTES // 2**20} MiB, and are not part of to_dict(). Pass the "
                "predictions of one subgroup, or of a sample of rows, to bootstrap_predictions."
            )
        return self._archive

    def _line(self, **labels: Any) -> Line:
        """Tabulate a result of one metric."""
        low, high = self.ci
        extras = {"p_value": self.p_value} if self._first.is_difference else {}
        return Line(labels, self.estimate, low, high, extras)

    def _lines(self) -> list[Line]:
        return [self[name]._line(metric=name) for name in self.metrics]

    def _records(self, **labels: Any) -> list[dict[str, Any]]:
        return [
            self[name]._line(**labels, metric=name).as_record()
            | {key: getattr(self[name], key) for key in ("standard_error", "mc_error", "n_valid")}
            for name in self.metrics
        ]

    def _findings(self) -> list[Block]:
        lines = self._lines()
        blocks: list[Block] = [lines, purpose(self._record, self.confidence_level)]
        if (selection := self._record.selection) is not None:
            line = lines[0]
            best = rounded(selection.best_scores[self.metrics[0]], line.high - line.low)
            blocks.append(
                f"The search itself reported {best} for {self.metrics[0]}. Its winner won "
                f"{selection.win_rates[selection.best_index]:.0%} of the draws."
            )
        return blocks

    def _distribution(self) -> DistributionDisplay:
        line, mode = self._lines()[0], self._record.design.mode
        return DistributionDisplay(line, self._first.valid, self.confidence_level, mode)


def result_of(run: Evaluation, options: Options, is_multimetric: bool) -> BootstrapResult:
    # A callable that returns a dict gives several metrics too.
    is_multimetric = is_multimetric or len(run.record.evidence) > 1
    return BootstrapResult(
        run.record, options.confidence_level, options.method, is_multimetric, run.archive
    )


def _columns(labels: Any) -> Mapping[Any, Any]:
    if labels is None or isinstance(labels, Mapping):
        return labels or {}
    if hasattr(labels, "columns"):
        return {name: labels[name] for name in labels.columns}
    return {getattr(labels, "name", None) or "subgroup": labels}
