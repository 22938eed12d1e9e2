"""Plots of intervals, in the style of scikit-learn's displays. matplotlib is imported on use."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from .._inference.distribution import Mode
from .._typing import Array
from .rounding import Line, interval_cells, percent
from .tables import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INK, SHADE, GUIDE = "#1f5c99", "#a9c8e6", "#777777"


def shortened(name: object, most: int = 40) -> str:
    text = printable(" ".join(str(name).split()))
    return text if len(text) <= most else text[: most - 1] + "…"


class Display:
    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw on ``ax``, or on a new figure, and set ``ax_`` and ``figure_``."""
        if ax is None:
            from matplotlib import pyplot

            self._fill(pyplot.figure(figsize=self.size, layout="constrained"))
        else:
            self._draw(tidy(ax))
            self.ax_, self.figure_ = ax, ax.figure
        return self

    @property
    def size(self) -> tuple[float, float]:
        return 4.4, 3.8

    @property
    def description(self) -> str:
        raise NotImplementedError

    def _fill(self, figure: Any) -> None:
        self.plot(figure.subplots())

    def _draw(self, ax: Any) -> None:
        raise NotImplementedError


def tidy(ax: Any) -> Any:
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def grid_of(figure: Any, n_panels: int, n_columns: int, **options: Any) -> list[Any]:
    axes = figure.subplots(-(-n_panels // n_columns), n_columns, squeeze=False, **options).ravel()
    for ax in axes[n_panels:]:
        ax.remove()
    return list(map(tidy, axes[:n_panels]))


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

    def _draw(self, ax: Any) -> None:
        self._draw_bars(ax)
        ax.set_ylim(0, 1.4 * ax.get_ylim()[1])
        ax.set_ylabel("draws")
        ax.legend(loc="upper left", frameon=False, fontsize="small")
        if self.mode == "out_of_bag":
            ax.set_title(fill(OUT_OF_BAG_DRAWS, 55), fontsize="small", color=GUIDE, loc="left")

    def _draw_bars(self, ax: Any) -> None:
        line, label = self.line, "out-of-bag draws" if self.mode == "out_of_bag" else "draws"
        ax.hist(self.scores, _bin_edges(self.scores, line), color=SHADE, label=label)
        top = 1.05 * ax.get_ylim()[1]
        estimate, bounds = interval_cells(line)
        ax.vlines(line.estimate, 0, top, color=INK, label=f"estimate {estimate}")
        label = f"{percent(self.level)} interval {bounds}"
        ax.plot([line.low, line.high], [top] * 2, "|-", color=INK, lw=3, ms=10, label=label)
        ax.set_ylim(0, 1.1 * top)
        ax.set_xlabel(shortened(line.labels["metric"]), parse_math=False)
        ax.locator_params(axis="x", nbins=4)


OUT_OF_BAG_DRAWS = (
    "Each draw trains on only part of the rows and is scored on the rest, so draws tend to score "
    "worse and spread wider than the final model."
)


@dataclass(eq=False, repr=False)
class Histograms(Display):
    """Several metrics' draws in one figure, for a report."""

    panels: Sequence[DistributionDisplay]
    description = "Histograms of the draws"

    @property
    def size(self) -> tuple[float, float]:
        return 3.0 * min(len(self.panels), 2), 1.7 * -(-len(self.panels) // 2)

    def _fill(self, figure: Any) -> None:
        axes = grid_of(figure, len(self.panels), min(len(self.panels), 2))
        for panel, ax in zip(self.panels, axes, strict=True):
            panel._draw_bars(ax)


def _bin_edges(scores: Array, line: Line) -> Array:
    """Bin so that scores on a lattice, such as accuracies, leave no false gaps."""
    values = np.unique(scores.round(12))
    if len(values) < 2:
        width = line.high - line.low
        return line.estimate + (width if 0 < width < np.inf else 1) * np.array([-0.02, 0.02])
    span, step = values[-1] - values[0], np.diff(values).min()
    width = step * np.ceil(span / min(30, 1.5 * len(scores) ** 0.5) / step)
    return np.arange(values[0] - step / 2, values[-1] + width, width)


class Panel(NamedTuple):
    """Intervals that share an axis. ``guide`` marks a value to set them against."""

    quantity: str
    lines: Sequence[Line]
    guide: float | None = None


def _draw_panel(ax: Any, panel: Panel, longest_name: int = 40) -> None:
    rows, names = (
        np.arange(len(panel.lines)),
        [next(iter(own.labels.values())) for own in panel.lines],
    )
    estimates, lows, highs = np.array([line[1:4] for line in panel.lines], dtype=float).T
    ax.hlines(rows, lows, highs, color=INK, lw=2)
    ax.plot(estimates, rows, "o", color=INK, ms=5)
    if (guide := 0 if panel.lines[0].is_difference else panel.guide) is not None:
        ax.axvline(guide, color=GUIDE, lw=1, ls="--")
    ax.set_yticks(rows, [shortened(name, longest_name) for name in names], parse_math=False)
    ax.set_ylim(len(rows) - 0.5, -0.5)
    ax.locator_params(axis="x", nbins=4)
    ax.grid(axis="x", color="#e6e6e6")
    ax.set_axisbelow(True)


@dataclass(eq=False, repr=False)
class ForestDisplay(Display):
    """Estimates and intervals of several metrics, models, subgroups or differences, one per row.

    Made by :meth:`BootstrapResult.plot_forest` and :meth:`Comparison.plot_forest`.

    Attributes
    ----------
    ax_ : matplotlib Axes
        The first, if metrics on different scales have one each.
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

    panels: Sequence[Panel]
    level: float

    @property
    def size(self) -> tuple[float, float]:
        names = [next(iter(line.labels.values())) for own in self.panels for line in own.lines]
        width = max(4.8, 3.8 + 0.08 * max(len(shortened(name)) for name in names))
        return width, 0.45 + 0.35 * (len(self.panels) + len(names))

    def _fill(self, figure: Any) -> None:
        heights = [len(panel.lines) for panel in self.panels]
        axes = grid_of(figure, len(heights), 1, height_ratios=heights)
        for panel, ax in zip(self.panels, axes, strict=True):
            ForestDisplay([panel], self.level)._draw(ax)
        for ax in axes[:-1]:
            ax.set_xlabel("")
        self.ax_, self.figure_ = axes[0], figure

    def _draw(self, ax: Any) -> None:
        panel = self.panels[0]._replace(lines=[line for own in self.panels for line in own.lines])
        _draw_panel(ax, panel)
        for row, line in enumerate(panel.lines):
            text = " ".join(interval_cells(line)).strip()
            ax.text(1.03, row, text, transform=ax.get_yaxis_transform(), va="center", size="small")
        label = f"{shortened(panel.quantity, 60)}, {percent(self.level)} interval"
        ax.set_xlabel(label, parse_math=False)


@dataclass(eq=False, repr=False)
class Forests(Display):
    """One small panel for each metric, beside a table that has the numbers."""

    panels: Sequence[Panel]
    subject: str

    @property
    def description(self) -> str:
        return f"Intervals for {self.subject}"

    @property
    def n_columns(self) -> int:
        """Panels stand side by side only if they can share the names of their rows."""
        names = {tuple(str(line.labels) for line in panel.lines) for panel in self.panels}
        return min(len(self.panels), 2) if len(names) == 1 else 1

    @property
    def size(self) -> tuple[float, float]:
        height = 0.75 + 0.17 * max(len(panel.lines) for panel in self.panels)
        return 4.4 + 0.8 * self.n_columns, height * -(-len(self.panels) // self.n_columns)

    def _fill(self, figure: Any) -> None:
        axes = grid_of(figure, len(self.panels), self.n_columns, sharey=self.n_columns > 1)
        for panel, ax in zip(self.panels, axes, strict=True):
            _draw_panel(ax, panel, longest_name=44 // self.n_columns)
            title = "\n".join(shortened(part, 30) for part in panel.quantity.split("\n")[:2])
            ax.set_title(title, loc="left", fontsize="medium", parse_math=False)
