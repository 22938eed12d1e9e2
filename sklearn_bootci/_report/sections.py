"""What a report holds, and in which order."""

from collections.abc import Hashable, Mapping, Sequence

from .._inference.diagnostics import listed
from .._inference.distribution import Distributions, Selection
from .._predictions import details
from .._predictions.class_report import Report
from .._predictions.events import has_many_columns
from .._predictions.store import Predictions
from . import page_figures, page_tables
from .curve_displays import CurveDisplay
from .facts import MODEL, PREDICTIONS_ONLY, Facts
from .methods import methods
from .page import Figure, Gallery, Item, Section, SmallPrint, Terms
from .published import note_on_names, published, title
from .rounding import interval_cells, p_cell
from .sentences import (
    adjustment,
    caveats,
    curve_hint,
    of_search,
    purpose,
    validation,
    weighting,
)
from .summaries import Compared, pairs_to_show, standing


def of_result(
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
    results: list[Item] = [
        page_tables.of_report(distributions, report)
        if report
        else page_tables.of_results(distributions, first.design.confidence_level)
    ]
    if first.is_difference:
        results += page_figures.of_differences({k: [own] for k, own in distributions.items()})
    results += [purpose(distributions), *of_search(titled, selection, as_published=True)]
    results += [*weighting(titled), *adjustment(first), *caveats(titled), *notes]
    if facts and store is None and not (first.is_difference or subgroups):
        results.append("This result holds no predictions, so there are no curves.")
    curves = page_figures.of_curves(store, len(first.scores))
    return [
        Section("What was validated", [Terms(validation(first, facts))]),
        Section("Results", [*results, SmallPrint(note_on_names(distributions))]),
        *([] if store is None or report else _by_column(store, len(first.scores))),
        _curves(curves, store),
        *(_subgroups(f"By {name}", own, distributions) for name, own in subgroups.items()),
        _methods(titled, curves, list(subgroups.values())),
        Section("Draws", page_figures.of_draws(distributions), is_folded=True),
    ]


def of_comparison(
    compared: Compared,
    facts: Mapping[Hashable, Facts],
    stores: Mapping[Hashable, Predictions | None],
) -> list[Section]:
    firsts, order = compared.firsts, compared.order
    each = {f"{title(m, own.info)} of {k}": own for (m, k), own in compared.each.items()}
    if compared.member == "subgroup":
        return [_subgroups("Results", compared, {})]  # format 1 does not describe the whole run
    first = next(iter(firsts.values()))
    about: list[Item] = [purpose(firsts, "each model"), *caveats(each), *compared.notes]
    about.append(SmallPrint(note_on_names(firsts)))
    curves = page_figures.of_overlays({name: stores[name] for name in order}, len(first.scores))
    has_frozen = len({store.n_training_rows for store in stores.values() if store}) > 1
    return [
        Section("What was validated", [Terms(validation(first, _joined(facts, order)))]),
        Section("Results", [page_tables.of_members(compared), *about]),
        _differences(compared),
        _curves(curves, stores[order[0]]),
        _methods(each, curves, [compared], has_frozen),
    ]


def _joined(facts: Mapping[Hashable, Facts], order: Sequence[Hashable]) -> Facts:
    """Give each model's own line, then the rest once. A frozen model's rest says less."""
    models = [(str(name), text) for name in order for term, text in facts[name] if term == MODEL]
    if all(text == PREDICTIONS_ONLY for _, text in models):
        models = [("Models", listed(order, most=20))]
    rest = ([fact for fact in own if fact[0] != MODEL] for own in facts.values())
    return [*models, *max(rest, key=lambda own: len(str(own)))]


def _by_column(store: Predictions, n_draws: int) -> list[Section]:
    """Break an average over classes, labels or outputs down."""
    if not has_many_columns(store):
        return []
    found, report = details.by_column(store, n_draws)
    if not found:
        return []
    items: list[Item] = [page_tables.of_report(found, report)]
    if n_left := len(store.rows.names) - len(report.rows):
        items.append(SmallPrint([f"{n_left:,} more are left out."]))
    return [Section(f"By {report.header[0]}", [*items, *page_tables.of_confusions(store)])]


def _curves(figures: Sequence[Figure], store: Predictions | None) -> Section:
    gallery: list[Item] = [Gallery(figures)] if figures else []
    return Section("Curves", [*gallery, *curve_hint(store)])


def _subgroups(heading: str, compared: Compared, whole: Distributions) -> Section:
    about = [_clearest_gaps(compared), *compared.about_groups, *compared.notes]
    figures = page_figures.of_subgroups(compared, heading, whole)
    return Section(heading, [page_tables.of_members(compared), *about, *figures])


def _clearest_gaps(compared: Compared) -> str:
    if max(len(own.judged) for own in compared.by_metric.values()) < 2:
        return "Fewer than two subgroups can be judged, so none are compared."
    texts = []
    for metric, contrasts in compared.by_metric.items():
        if pair := contrasts.clearest:
            line = published(own := contrasts.difference(*pair))
            p = p_cell(line.extras["p_value"], own.design.confidence_level)
            numbers = f"{' '.join(interval_cells(line))}, p = {p}".replace("= <", "< ")
            texts.append(f"{title(metric, own.info)}, {pair[0]} − {pair[1]}: {numbers}")
    if not texts:
        return "No two subgroups differ clearly, which does not show that they are alike."
    return f"The clearest difference for each metric that has one: {'; '.join(texts)}."


def _differences(compared: Compared) -> Section:
    by_metric = {
        metric: [contrasts.difference(*pair) for pair in pairs_to_show(contrasts)]
        for metric, contrasts in compared.by_metric.items()
    }
    if not any(by_metric.values()):
        return Section("Differences", [])
    standings = [
        f"{title(metric, compared.firsts[metric].info)}: {standing(own, as_published=True)}"
        for metric, own in compared.by_metric.items()
        if own.best is not None
    ]
    figures = page_figures.of_differences(by_metric)
    level = next(iter(compared.firsts.values())).design.confidence_level
    table = page_tables.of_differences(by_metric, level)
    return Section("Differences", [table, *figures, *standings])


def _methods(
    distributions: Distributions,
    figures: Sequence[Figure],
    comparisons: Sequence[Compared],
    has_frozen: bool = False,
) -> Section:
    displays = (own.display for own in figures if isinstance(own.display, CurveDisplay))
    bands = [band for display in displays for band in display.bands.values()]
    paragraph, *references = methods(distributions, bands, comparisons, has_frozen)
    return Section("Methods", [paragraph, SmallPrint(references)])
