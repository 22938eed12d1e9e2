"""The figures of a report, with their captions."""

from collections.abc import Hashable, Mapping, Sequence
from math import isnan
from typing import Any

from .._inference.diagnostics import listed
from .._inference.distribution import Distributions, ScoreDistribution
from .._predictions import curves, details
from .._predictions.events import chosen_column, has_many_columns, main_columns
from .._predictions.store import Predictions
from .curve_displays import CurveDisplay, ErrorDisplay
from .displays import OUT_OF_BAG_DRAWS, DistributionDisplay, Forests, Histograms, Panel, shortened
from .page import Figure
from .published import heading, published, title
from .rounding import interval_cells
from .summaries import Compared

_CAPTIONS = {
    "roc": "Sensitivity at each false positive rate.",
    "precision_recall": "Precision at each recall. Chance is the prevalence.",
    "calibration": "The share of events at each predicted risk, over the risks' distribution.",
    "decision": "The net benefit of acting on risks at or above each threshold.",
    "regression": "The mean outcome at each prediction, over the predictions' distribution.",
    "errors": "How far single rows fall from their predictions, without weights.",
    "differences": "A difference is clear where its interval leaves out the dashed line.",
}
_MOST_PANELS, _MOST_INTERVALS = 12, 120
_FEWEST_FOR_A_SHAPE = 100  # draws


def of_curves(store: Predictions | None, n_draws: int) -> list[Figure]:
    if store is None or not (kinds := curves.available_curves(store)):
        return []
    if curves.is_regression(store):
        return _of_regression(store, n_draws)
    figures = []
    for kind in kinds[:3] if has_many_columns(store) else kinds:
        bands, caption = curves.bands_by_column(store, kind, n_draws), _CAPTIONS[kind]
        if has_many_columns(store):
            noun = "label" if store.rows.outputs.is_table else "class"
            caption += f" Each {noun} is set against the rest."
            if len(bands) < len(store.rows.names):
                caption += f" Only the {len(bands)} most frequent are shown."
        elif kind == "calibration":
            caption += _calibration_measures(store, n_draws)
        figures.append(Figure(CurveDisplay({band.pos_label: band for band in bands}), caption))
    return figures


def _of_regression(store: Predictions, n_draws: int) -> list[Figure]:
    """Outputs may be on different scales, so each has its own figure."""
    bands = curves.bands_by_column(store, "calibration", n_draws)
    figures = [Figure(CurveDisplay({"": band}), _CAPTIONS["regression"]) for band in bands]
    if has_many_columns(store):
        return figures
    y, predictions, _ = curves.sample_of(store, "predict")
    return [*figures, Figure(ErrorDisplay(predictions, y - predictions), _CAPTIONS["errors"])]


def _calibration_measures(store: Predictions, n_draws: int) -> str:
    texts = [
        f"{heading(name, own.info, ' ')}: {' '.join(interval_cells(published(own)))}"
        for name, own in details.calibration(store, chosen_column(store), n_draws).items()
        if not isnan(own.estimate)
    ]
    return "".join(f" {text[0].upper()}{text[1:]}." for text in texts)


def of_overlays(stores: Mapping[Hashable, Predictions | None], n_draws: int) -> list[Figure]:
    """With many classes or outputs, show one kind of curve for each of the main ones."""
    kept = {name: own for name, own in stores.items() if own and curves.available_curves(own)}
    if not kept:
        return []
    first, figures = next(iter(kept.values())), []
    wanted: list[tuple[str, Any]] = [(kind, None) for kind in curves.CURVES]
    if has_many_columns(first):
        kind, columns = curves.available_curves(first)[0], main_columns(first, curves.MOST_OVERLAID)
        wanted = [(kind, first.rows.names[column]) for column in columns]
    for kind, label in wanted:
        names = [name for name, store in kept.items() if kind in curves.available_curves(store)]
        if shown := names[: curves.MOST_OVERLAID]:
            bands = {name: curves.band(kept[name], kind, n_draws, False, label) for name in shown}
            caption = _CAPTIONS["regression" if curves.is_regression(first) else kind]
            if len(shown) < len(stores):
                caption += f" Only for {listed(shown, curves.MOST_OVERLAID)}."
            figures.append(Figure(CurveDisplay(bands), caption))
    return figures


def of_subgroups(compared: Compared, subject: str, whole: Distributions) -> list[Figure]:
    """``whole`` is the run's own result, if it is at hand."""
    panels = []
    for metric, contrasts in compared.by_metric.items():
        lines = [published(own, subgroup=label) for label, own in contrasts.members.items()]
        overall = published(whole[metric]).estimate if whole else None
        if contrasts.judged:
            panels.append(Panel(heading(metric, compared.firsts[metric].info), lines, overall))
    guide = " The dashed line is for all rows." if whole else ""
    return _of_panels(panels, subject, f"Each subgroup's estimate and interval.{guide}")


def of_differences(by_metric: Mapping[Hashable, Sequence[ScoreDistribution]]) -> list[Figure]:
    def pair(difference: ScoreDistribution) -> str:
        return " − ".join(shortened(name, 20) for name in difference.design.compared)

    panels = [
        Panel(heading(metric, some[0].info), [published(own, pair=pair(own)) for own in some])
        for metric, some in by_metric.items()
        if some
    ]
    return _of_panels(panels, "differences", _CAPTIONS["differences"])


def _of_panels(panels: Sequence[Panel], subject: str, caption: str) -> list[Figure]:
    if not panels:
        return []
    most = min(max(_MOST_INTERVALS // len(panels[0].lines), 1), _MOST_PANELS)
    if len(panels) > most:
        caption += f" It shows the first {most} of {len(panels)} metrics."
    if len(panels[0].lines) > _MOST_INTERVALS:
        caption += f" It shows the first {_MOST_INTERVALS} rows."
    panels = [panel._replace(lines=panel.lines[:_MOST_INTERVALS]) for panel in panels[:most]]
    return [Figure(Forests(panels, subject), caption)]


def of_draws(distributions: Distributions) -> list[Figure]:
    panels = [
        DistributionDisplay(
            published(own, metric=title(name, own.info)),
            -own.valid if own.info.is_negated else own.valid,
            own.design.confidence_level,
            own.design.mode,
        )
        for name, own in distributions.items()
        if len(own.valid) >= _FEWEST_FOR_A_SHAPE and own.varies
    ]
    if not panels:
        return []
    caption = "The scores of the draws, with the estimate and its interval."
    if len(panels) > _MOST_PANELS:
        caption += f" It shows the first {_MOST_PANELS} metrics."
    if panels[0].mode == "out_of_bag":
        caption += f" {OUT_OF_BAG_DRAWS}"
    return [Figure(Histograms(panels[:_MOST_PANELS]), caption)]
