"""Plots of curves, and of a regression's errors."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np

from .._predictions.curves import Band
from .._typing import Array
from .displays import GUIDE, INK, SHADE, Display, shortened
from .rounding import percent

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = INK, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
_DASHES = "-", (0, (5, 1)), (0, (1, 1)), "-."
_AXES = {
    "roc": ("ROC curve", "false positive rate (1 - specificity)", "sensitivity"),
    "precision_recall": ("Precision-recall curve", "recall", "precision"),
    "calibration": ("Calibration", "predicted probability", "observed share"),
    "decision": ("Decision curve", "threshold probability", "net benefit"),
}
_LONGEST_GAP = 0.25  # of the width
_STRIP = 0.16  # of the height, for the distribution beneath a calibration curve


@dataclass(eq=False, repr=False)
class CurveDisplay(Display):
    """A ROC, precision-recall, calibration or decision curve with its band, or several overlaid.

    Made by :meth:`BootstrapResult.plot_curve` and :meth:`Comparison.plot_curve`.

    Attributes
    ----------
    bands : dict
        The numbers, as from :meth:`BootstrapResult.curve`, by model or class.
    band : Band
        The first of them.
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> from sklearn_bootci import bootstrap_predictions
    >>> result = bootstrap_predictions([0, 1] * 20, y_score=range(40), scoring="roc_auc")
    >>> result.plot_curve("roc").ax_.get_ylabel()
    'sensitivity'
    """

    bands: Mapping[Hashable, Band]

    @property
    def band(self) -> Band:
        return next(iter(self.bands.values()))

    @property
    def description(self) -> str:
        return _AXES[self.band.kind][0]

    @property
    def _has_one_target(self) -> bool:
        return len({band.pos_label for band in self.bands.values()}) == 1

    def _draw(self, ax: Any) -> None:
        first, is_alone = self.band, len(self.bands) == 1
        spread = f"{percent(first.confidence_level)} "
        spread += "simultaneous band" if first.simultaneous else "pointwise band"
        styles = ((colour, dashes) for dashes in cycle(_DASHES) for colour in _COLOURS)
        names = ["estimate"] if is_alone else list(map(shortened, self.bands))
        handles = [
            _draw_band(ax, band, *style, name, spread if is_alone else None)
            for band, style, name in zip(self.bands.values(), styles, names, strict=False)
        ]
        if is_alone:
            handles, names = [*handles, ax.collections[-1]], [*names, spread]
        for name, line in self._draw_references(ax).items():
            handles, names = [*handles, line], [*names, name]
        self._set_limits(ax)

        title, x_label, y_label = _AXES[first.kind]
        if first.histogram and first.histogram.events is None:
            x_label, y_label = "prediction", "mean outcome"
        ax.set(xlabel=x_label, ylabel=y_label)
        if self._has_one_target and first.is_named:
            title += f" for {shortened(repr(first.pos_label), 24)}"
        title += "" if is_alone else f", {spread}s"
        _legend_above(ax, title, handles, names)

    def _draw_references(self, ax: Any) -> dict[str, Any]:
        """Classes differ in prevalence, so each has its own chance precision and treat-all."""
        lines, bands = dict[str, Any](), list(self.bands.values())
        is_shared = self._has_one_target or self.band.kind in ("roc", "calibration")
        sets = [bands] if is_shared else [[band] for band in bands]
        for some, colour in zip(sets, [GUIDE] if is_shared else cycle(_COLOURS), strict=False):
            x, first = np.unique(np.hstack([band.x for band in some]), return_index=True)
            for name, dashes in zip(self.band.references, ("--", ":"), strict=False):
                heights = np.hstack([band.references[name] for band in some])[first]
                if self.band.kind in ("roc", "calibration"):
                    line = ax.axline((x[0], x[0]), slope=1)
                else:
                    [line] = ax.plot(x, heights)
                line.set(color=colour, lw=1, ls=dashes, label=name)
                lines.setdefault(name, line)
        return lines

    def _set_limits(self, ax: Any) -> None:
        bands, kind = list(self.bands.values()), self.band.kind
        estimates, lows, highs = np.hstack([band[2:5] for band in bands])
        if kind == "decision":
            most = max(np.nanmax(estimates), *(b.references["treat all"][0] for b in bands))
            top = np.clip(np.nanmax(highs), most, 1.5 * most if most > 0 else np.inf)
            ax.set(xlim=(0, max(b.x[-1] + b.x[0] for b in bands)), ylim=(-0.2 * top, 1.05 * top))
        elif kind != "calibration":
            ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
        else:
            edges = np.hstack([band.histogram.edges for band in bands if band.histogram])
            margin = 0.02 * np.ptp(edges)
            ax.set_xlim(edges.min() - margin, edges.max() + margin)
            # A band that flares at a sparse end may run off the plot; the curve may not.
            shown = np.r_[edges, estimates[np.isfinite(estimates)]]
            room = 0.25 * np.ptp(shown)
            low, high = np.nanmin(np.r_[lows, shown]), np.nanmax(np.r_[highs, shown])
            _draw_distributions(
                ax, bands, max(low, shown.min() - room), min(high, shown.max() + room)
            )


def _draw_band(ax: Any, band: Band, colour: str, dashes: Any, name: str, spread: str | None) -> Any:
    shade = {"color": colour, "alpha": 0.3 if spread else 0.13, "label": spread}
    # No line crosses a long stretch without rows, so a point may stand alone.
    is_break = np.full(len(band.x) - 1, band.is_discrete)
    if band.histogram is not None:
        edges, rows, *_ = band.histogram
        starts = edges[:-1][rows > 0]
        gaps = (starts[:-1] + np.diff(starts) / 2)[np.diff(starts) > _LONGEST_GAP * np.ptp(edges)]
        is_break |= np.diff(gaps.searchsorted(band.x)) > 0
    if (alone := np.r_[True, is_break] & np.r_[is_break, True]).any():
        ax.vlines(band.x[alone], band.low[alone], band.high[alone], lw=5, **shade)
        [dots] = ax.plot(band.x[alone], band.estimate[alone], "o", color=colour, ms=4, label=name)
    if alone.all():
        return dots
    x, estimate, low, high = np.insert(band[1:5], np.flatnonzero(is_break) + 1, np.nan, axis=1)
    ax.fill_between(x, low, high, lw=0, **shade)
    return ax.plot(x, estimate, color=colour, ls=dashes, label=name)[0]


def _draw_distributions(ax: Any, bands: list[Band], low: float, high: float) -> None:
    """Below the curve: the predictions, with events upwards and the other rows downwards."""
    depth = _STRIP / (1 - _STRIP) * (high - low)
    floor, top = low - 1.2 * depth, high + 0.02 * (high - low)
    for curve in ax.collections:  # keep the bands out of the strip
        curve.set_clip_path(_rectangle(ax, low, top))
    for band, colour in zip(bands, cycle(_COLOURS)):
        assert band.histogram is not None
        edges, rows, events, _ = band.histogram
        parts = (
            {"rows": rows}
            if events is None or bands[1:]
            else {"events": events, "others": rows - events}
        )
        base = floor + depth * (0.55 if len(parts) == 2 else 0.05)
        for sign, (name, counts) in zip((1, -1), parts.items(), strict=False):
            heights = sign * 0.95 * depth / len(parts) * counts / (counts.max() or 1)
            style = {"fill": not bands[1:], "color": colour if sign > 0 else SHADE}
            ax.stairs(base + heights, edges, baseline=base, **style)
            if not bands[1:]:
                place = {"ha": "right", "va": "center", "transform": ax.get_yaxis_transform()}
                middle = base + sign * depth / 2 / len(parts)
                ax.text(-0.015, middle, name, size="x-small", color=GUIDE, **place)
    if n_outside := max(band.histogram.n_outside for band in bands if band.histogram):
        note = f"{'up to ' if bands[1:] else ''}{n_outside:,} more lie further out"
        ax.text(1, _STRIP, note, size="x-small", color=GUIDE, ha="right", transform=ax.transAxes)
    ax.set_ylim(low, top)
    ax.set_yticks([tick for tick in ax.get_yticks() if low - 1e-12 <= tick <= top])
    ax.set_ylim(floor, top)
    ax.spines["left"].set_bounds(low, top)


def _rectangle(ax: Any, low: float, high: float) -> Any:
    from matplotlib.patches import Rectangle

    return Rectangle((0, low), 1, high - low, transform=ax.get_yaxis_transform())


def _legend_above(ax: Any, title: str, handles: list[Any], names: list[str]) -> None:
    """Above the axes, the legend can never cover a band."""
    n_columns = int(np.clip(56 // (max(map(len, names)) + 6), 1, 4))
    n_columns = len(names) if sum(len(name) + 6 for name in names) <= 52 else n_columns
    legend = ax.legend(
        handles,
        ["-"] * len(names),  # matplotlib would drop a name that starts with an underscore
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=n_columns,
        frameon=False,
        fontsize="small",
        borderaxespad=0,
        borderpad=0.2,
        columnspacing=1,
        handlelength=1.5,
        handletextpad=0.4,
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)
    pad = 8 + 12.5 * -(-len(names) // n_columns)
    ax.set_title(title, loc="left", fontsize="medium", pad=pad, parse_math=False)


@dataclass(eq=False, repr=False)
class ErrorDisplay(Display):
    """The spread of a regression's errors along its predictions, for a report."""

    predictions: Array
    errors: Array
    description = "Errors"

    def _draw(self, ax: Any) -> None:
        n_bins = int(np.clip(len(self.errors) // 40, 2, 20))
        bins = np.array_split(np.argsort(self.predictions, kind="stable"), n_bins)
        x = [np.median(self.predictions[own]) for own in bins]
        shares = 0.05, 0.25, 0.5, 0.75, 0.95
        q5, q25, median, q75, q95 = np.array(
            [np.quantile(self.errors[own], shares) for own in bins]
        ).T
        most = ax.fill_between(x, q5, q95, color=INK, alpha=0.15, lw=0)
        half = ax.fill_between(x, q25, q75, color=INK, alpha=0.3, lw=0)
        [line] = ax.plot(x, median, "o-", color=INK, ms=3)
        ax.axhline(0, color=GUIDE, lw=1, ls="--")
        ax.set(xlabel="prediction", ylabel="outcome - prediction")
        _legend_above(ax, "Errors", [line, half, most], ["median", "middle 50%", "middle 90%"])
