"""Plots in the style of scikit-learn's displays. matplotlib is imported on first use."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from .._inference.distribution import Mode
from .._typing import Array
from .tables import Line, interval_cells, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_INK, _SHADE, _GUIDE = "#1f5c99", "#a9c8e6", "#777777"


class Display:
    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw on ``ax``, or on a new figure, and set ``ax_`` and ``figure_``."""
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(figsize=self.size, layout="constrained")[1]
        self.ax_, self.figure_ = ax, ax.figure
        ax.spines[["top", "right"]].set_visible(False)
        self._draw(ax)
        return self

    @property
    def size(self) -> tuple[float, float]:
        return 4.8, 3.6

    @property
    def description(self) -> str:
        raise NotImplementedError

    def _draw(self, ax: Any) -> None:
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class DistributionDisplay(Display):
    """The scores of the draws, with the estimate and its interval.

    Made by :meth:`BootstrapResult.plot_distribution`.

    Attributes
    ----------
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> from sklearn_bootci import bootstrap_statistic
    >>> result = bootstrap_statistic(range(30), max, random_state=0)
    >>> result.plot_distribution().ax_.get_xlabel()
    'max'
    """

    line: Line
    scores: Array
    level: float
    mode: Mode

    @property
    def description(self) -> str:
        return f"Draws of {self.line.labels['metric']}"

    def _draw(self, ax: Any) -> None:
        line, out_of_bag = self.line, self.mode == "out_of_bag"
        label = "out-of-bag draws" if out_of_bag else "draws"
        ax.hist(self.scores, _bin_edges(self.scores, line), color=_SHADE, label=label)
        top = ax.get_ylim()[1]
        estimate, bounds = interval_cells(line)
        ax.vlines(line.estimate, 0, 1.05 * top, color=_INK, label=f"estimate {estimate}")
        label = f"{percent(self.level)} interval {bounds}"
        ax.plot([line.low, line.high], [1.05 * top] * 2, "|-", color=_INK, lw=3, ms=10, label=label)
        ax.set_ylim(0, 1.6 * top)
        ax.set_xlabel(line.labels["metric"], parse_math=False)
        ax.set_ylabel("draws")
        ax.locator_params(axis="x", nbins=6)
        ax.legend(loc="upper left", frameon=False, fontsize="small")
        if out_of_bag:
            ax.set_title(
                "Each draw trains on only part of the rows and is scored on the rest,\n"
                "so draws tend to score lower and spread wider than the final model.",
                fontsize="small",
                color=_GUIDE,
                loc="left",
            )


def _bin_edges(scores: Array, line: Line) -> Array:
    """Bin so that scores on a lattice, such as accuracies, leave no false gaps."""
    values = np.unique(scores.round(12))
    if len(values) < 2:
        width = line.high - line.low
        return line.estimate + (width if 0 < width < np.inf else 1) * np.array([-0.02, 0.02])
    span, step = values[-1] - values[0], np.diff(values).min()
    width = step * np.ceil(span / min(30, 1.5 * len(scores) ** 0.5) / step)
    return np.arange(values[0] - step / 2, values[-1] + width, width)


@dataclass(eq=False, repr=False)
class ForestDisplay(Display):
    """Estimates and intervals of several metrics, models or subgroups, one per row.

    Made by :meth:`BootstrapResult.plot_forest` and :meth:`Comparison.plot_forest`.

    Attributes
    ----------
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> from sklearn_bootci import bootstrap_predictions
    >>> result = bootstrap_predictions(
    ...     [0, 1] * 20, y_pred=[0, 1, 1, 1] * 10, scoring=["accuracy", "f1"], random_state=0
    ... )
    >>> [label.get_text() for label in result.plot_forest().ax_.get_yticklabels()]
    ['accuracy', 'f1']
    """

    lines: Sequence[Line]
    level: float
    quantity: str

    @property
    def size(self) -> tuple[float, float]:
        longest = max(map(len, self._names()))
        return max(4.8, 3.8 + 0.08 * longest), 0.8 + 0.36 * len(self.lines)

    @property
    def description(self) -> str:
        return f"Intervals for {self.quantity}"

    def _names(self) -> list[str]:
        names = [" ".join(str(next(iter(line.labels.values()))).split()) for line in self.lines]
        return [name if len(name) <= 40 else name[:39] + "…" for name in names]

    def _draw(self, ax: Any) -> None:
        rows = np.arange(len(self.lines))
        estimates, lows, highs = np.array([line[1:4] for line in self.lines], dtype=float).T
        ax.hlines(rows, lows, highs, color=_INK, lw=2)
        ax.plot(estimates, rows, "o", color=_INK)
        if "p_value" in self.lines[0].extras:
            ax.axvline(0, color=_GUIDE, lw=1, ls="--")
        for row, line in zip(rows, self.lines, strict=True):
            text = " ".join(interval_cells(line)).strip()
            ax.text(1.03, row, text, transform=ax.get_yaxis_transform(), va="center", size="small")
        ax.set_yticks(rows, self._names(), parse_math=False)
        ax.set_ylim(len(rows) - 0.5, -0.5)
        ax.locator_params(axis="x", nbins=4)
        ax.set_xlabel(f"{self.quantity}, {percent(self.level)} interval", parse_math=False)
        ax.grid(axis="x", color="#e6e6e6")
        ax.set_axisbelow(True)


class Band(NamedTuple):
    """A curve with its bounds. Bins of a calibration curve that hold no rows have NaN heights."""

    kind: str
    x: Array
    estimate: Array
    low: Array
    high: Array
    confidence_level: float
    simultaneous: bool
    pos_label: Any


_AXES = {
    "roc": ("ROC curve", "false positive rate (1 - specificity)", "sensitivity"),
    "precision_recall": ("Precision-recall curve", "recall", "precision"),
    "calibration": ("Calibration", "mean predicted probability", "observed share of positives"),
}


@dataclass(eq=False, repr=False)
class CurveDisplay(Display):
    """A ROC, precision-recall or calibration curve with its band.

    Made by :meth:`BootstrapResult.plot_curve`.

    Attributes
    ----------
    band : Band
        The numbers, as from :meth:`BootstrapResult.curve`.
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> from sklearn_bootci import bootstrap_predictions
    >>> result = bootstrap_predictions([0, 1] * 20, y_score=range(40), scoring="roc_auc")
    >>> result.plot_curve("roc").ax_.get_ylabel()
    'sensitivity'
    """

    band: Band

    @property
    def description(self) -> str:
        return _AXES[self.band.kind][0]

    def _draw(self, ax: Any) -> None:
        kind, x, estimate, low, high, level, simultaneous, pos_label = self.band
        label = f"{percent(level)} {'simultaneous' if simultaneous else 'pointwise'} band"
        if kind == "calibration":
            ax.vlines(x, low, high, color=_SHADE, lw=5, label=label)
            ax.plot(x, estimate, "o", color=_INK, ms=4, label="estimate", clip_on=False)
        else:
            ax.fill_between(x, low, high, color=_SHADE, lw=0, label=label)
            ax.plot(x, estimate, color=_INK, label="estimate")
        if kind != "precision_recall":
            guide = "chance" if kind == "roc" else "ideal"
            ax.plot([0, 1], [0, 1], color=_GUIDE, lw=1, ls="--", label=guide)
        title, x_label, y_label = _AXES[kind]
        ax.set(xlabel=x_label, ylabel=y_label, xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
        title += "" if pos_label == 1 else f" for {pos_label!r}"
        # Above the axes, the legend can never cover a band.
        ax.set_title(title, loc="left", fontsize="medium", pad=20, parse_math=False)
        ax.legend(
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=3,
            frameon=False,
            fontsize="small",
            borderaxespad=0,
            borderpad=0.2,
            columnspacing=1,
        )
