"""The sections of one result's report."""

from collections.abc import Mapping, Sequence
from math import isnan

import numpy as np

from .._inference.distribution import Distributions, Selection
from .._metrics.kernels.base import totals
from .._predictions import curves, details
from .._predictions.class_report import Report
from .._predictions.events import chosen_column, has_many_columns, main_columns
from .._predictions.store import Predictions
from .comparison_page import cell, forests, subgroup_section
from .curve_displays import CurveDisplay, ErrorDisplay
from .displays import OUT_OF_BAG_DRAWS, DistributionDisplay, Histograms, Panel, shortened
from .facts import Facts
from .methods import methods
from .page import Figure, Gallery, Item, Matrix, Section, SmallPrint, Terms
from .published import direction, heading, note_on_names, published, title
from .rounding import count_cell, interval_cells
from .sentences import CAPTIONS, caveats, curve_hint, of_search, purpose, validation, weighting
from .summaries import Compared
from .tables import Grid, as_grid

_FEWEST_FOR_A_SHAPE, _MOST_HISTOGRAMS = 100, 12
_MOST_CONFUSED = 10


def result_sections(
    distributions: Distributions,
    facts: Facts,
    store: Predictions | None,
    selection: Selection | None,
    report: Report | None,
    notes: Sequence[str],
    subgroups: Mapping[str, Compared],
) -> list[Section]:
    first = next(iter(distributions.values()))
    titled = {title(name, own.info): own for name, own in distributions.items()}
    results = [_report_table(distributions, report) if report else _table(distributions)]
    if first.is_difference:
        pair = " − ".join(shortened(name, 20) for name in first.design.compared)
        panels = [
            Panel(heading(name, own.info), [published(own, difference=pair)])
            for name, own in distributions.items()
        ]
        results += forests(panels, "differences", CAPTIONS["differences"])
    about = [purpose(distributions), *of_search(titled, selection, as_published=True)]
    about += [*weighting(titled), *caveats(titled), *notes]
    figures = [] if store is None else _curves(store, len(first.scores))
    bands = [own.display.band for own in figures if isinstance(own.display, CurveDisplay)]
    kinds = {"discrete " * band.is_discrete + band.kind for band in bands}
    families = [own.family for own in subgroups.values()]
    paragraph, *references = methods(titled, kinds, families)
    return [
        Section("What was validated", [Terms(validation(first, facts))]),
        Section("Results", [*results, *about, SmallPrint(note_on_names(distributions))]),
        *([] if store is None or report else _by_column(store, len(first.scores))),
        Section("Curves", [*[Gallery(figures)] * bool(figures), *curve_hint(store)]),
        *(subgroup_section(f"By {k}", own, distributions) for k, own in subgroups.items()),
        Section("Methods", [paragraph, SmallPrint(references)]),
        Section("Draws", _histograms(distributions), is_folded=True),
    ]


def _table(distributions: Distributions) -> Item:
    lines = [published(own, metric=title(name, own.info)) for name, own in distributions.items()]
    hints = ["", *(direction(own.info) for own in distributions.values())]
    cells, _ = as_grid(lines, next(iter(distributions.values())).design.confidence_level)
    return Grid(
        [[*row, hint] for row, hint in zip(cells, hints, strict=True)] if any(hints) else cells
    )


def _report_table(distributions: Distributions, report: Report) -> Matrix:
    body = [
        [label, *(cell(distributions[k]) if k else "" for k in names), count_cell(size)]
        for label, names, size in report.rows
    ]
    info = next(iter(distributions.values())).info
    return Matrix([[title(name, info) for name in report.header], *body])


def _by_column(store: Predictions, n_draws: int) -> list[Section]:
    """Break an average over classes, labels or outputs down."""
    found, report = details.by_column(store, n_draws)
    if not found:
        return []
    items: list[Item] = [_report_table(found, report)]
    if (n_left := len(store.rows.names) - len(report.rows)) > 0:
        items.append(SmallPrint([f"{n_left:,} more are left out."]))
    rows, responses, _ = store.centre().distinct()
    if (
        rows.predicts_classes
        and "predict" in responses
        and (n := len(rows.names)) <= _MOST_CONFUSED
    ):
        pairs = rows.target.astype(np.intp) * n + responses["predict"]
        counts = totals(np.ones((1, len(rows))), pairs, n * n).reshape(n, n)
        names = list(map(str, rows.names))
        body = [[name, *map(count_cell, row)] for name, row in zip(names, counts, strict=True)]
        note = "Rows of data, by true and predicted class" + ", in the first round of folds" * bool(
            store.n_folds
        )
        items += [Grid([["true / predicted", *names], *body]), SmallPrint([f"{note}."])]
    return [Section(f"By {report.header[0]}", items)]


def _curves(store: Predictions, n_draws: int) -> list[Figure]:
    kinds, rows, figures = curves.available_curves(store), store.rows, []
    if curves.is_regression(store):
        for column in main_columns(store, curves.MOST_OVERLAID) if kinds else ():
            label = rows.names[column]
            band = curves.band(store, "calibration", n_draws, False, label)
            figures.append(Figure(CurveDisplay({label: band}), CAPTIONS["regression"]))
        if kinds and not has_many_columns(store):
            y, predictions, _ = curves.sample_of(store, "predict")
            figures.append(Figure(ErrorDisplay(predictions, y - predictions), CAPTIONS["errors"]))
        return figures
    for kind in kinds[:3] if has_many_columns(store) else kinds:
        bands = curves.bands_by_column(store, kind, n_draws, False)
        caption = CAPTIONS[kind]
        if has_many_columns(store):
            noun = "label" if rows.outputs.is_table else "class"
            some = f" of the {len(bands)} most frequent" * (len(bands) < len(rows.names))
            caption += f" Each {noun}{some} is set against the rest."
        elif kind == "calibration":
            caption += _calibration_measures(store, n_draws)
        figures.append(Figure(CurveDisplay({band.pos_label: band for band in bands}), caption))
    return figures


def _calibration_measures(store: Predictions, n_draws: int) -> str:
    texts = [
        f"{heading(name, own.info, ' ')}: {' '.join(interval_cells(published(own)))}"
        for name, own in details.calibration(store, chosen_column(store), n_draws).items()
        if not isnan(own.estimate)
    ]
    return "".join(f" {text[0].upper()}{text[1:]}." for text in texts)


def _histograms(distributions: Distributions) -> list[Item]:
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
    caption = "The scores of the draws, with the estimate and its interval"
    caption += f", for the first {_MOST_HISTOGRAMS} metrics" * (len(panels) > _MOST_HISTOGRAMS)
    caption += "." + f" {OUT_OF_BAG_DRAWS}" * (panels[0].mode == "out_of_bag")
    return [Figure(Histograms(panels[:_MOST_HISTOGRAMS]), caption)]
