"""The sections of a report that compare models or subgroups."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from .._inference.diagnostics import listed
from .._inference.distribution import Distributions, ScoreDistribution
from .._predictions import curves
from .._predictions.events import has_many_columns, main_columns
from .._predictions.store import Predictions
from .curve_displays import CurveDisplay
from .displays import Forests, Panel, shortened
from .facts import Facts
from .methods import methods
from .page import Figure, Gallery, Item, Matrix, Section, SmallPrint, Terms
from .published import heading, note_on_names, published, title
from .rounding import TOO_SMALL, count_cell, interval_cells, p_cell
from .sentences import CAPTIONS, caveats, curve_hint, purpose, validation, within_groups
from .summaries import Compared, pairs_to_show, standing

_MOST_PANELS, _MOST_INTERVALS = 12, 120


def cell(distribution: ScoreDistribution) -> str:
    estimate, bounds = interval_cells(published(distribution))
    return f"{estimate}\n{bounds}" if estimate else TOO_SMALL


def comparison_sections(
    compared: Compared,
    facts: Mapping[Hashable, Facts],
    stores: Mapping[Hashable, Predictions | None],
) -> list[Section]:
    firsts = compared.firsts
    first = next(iter(firsts.values()))
    each = {f"{title(m, own.info)} of {k}": own for (m, k), own in compared.each.items()}
    figures, order = list[Figure](), compared.order
    if compared.member == "subgroup":
        sections = [subgroup_section("Results", compared, {})]
    else:
        models = [(str(k), text) for k in order for term, text in facts[k] if term == "Model"]
        models = models if len({text for _, text in models}) > 1 else [("Models", listed(order))]
        shared = [
            fact
            for fact in max(facts.values(), key=lambda own: len(str(own[1:])))
            if fact[0] != "Model"
        ]
        about = [purpose(firsts), *caveats(each), *compared.notes]
        figures = _overlays({name: stores[name] for name in order}, len(first.scores))
        sections = [
            Section("What was validated", [Terms([*models, *validation(first, shared)])]),
            Section("Results", [_matrix(compared), *about, SmallPrint(note_on_names(firsts))]),
            Section("Differences", _differences(compared)),
            Section("Curves", [*[Gallery(figures)] * bool(figures), *curve_hint(stores[order[0]])]),
        ]
    bands = [band for own in figures for band in getattr(own.display, "bands", {}).values()]
    kinds = {"discrete " * band.is_discrete + band.kind for band in bands}
    has_frozen = len({store.n_training_rows for store in stores.values() if store}) > 1
    paragraph, *references = methods(each, kinds, [compared.family], has_frozen)
    return [*sections, Section("Methods", [paragraph, SmallPrint(references)])]


def subgroup_section(name: str, compared: Compared, whole: Distributions) -> Section:
    """``whole`` is the run's own result, which the figure marks."""
    panels = []
    for metric, contrasts in compared.by_metric.items():
        lines = [published(own, subgroup=label) for label, own in contrasts.members.items()]
        overall = published(whole[metric]).estimate if metric in whole else None
        if contrasts.judged:
            panels.append(Panel(heading(metric, compared.firsts[metric].info), lines, overall))
    caption = "Each subgroup's estimate and interval." + " The dashed line is for all rows." * bool(
        whole
    )
    about = [_gaps(compared), *within_groups(compared.family[0]), *compared.notes]
    return Section(name, [_matrix(compared), *about, *forests(panels, name, caption)])


def _matrix(compared: Compared) -> Matrix:
    counted = list(next(iter(compared.counts.values()), ()))
    header = [*counted, *(heading(metric, own.info) for metric, own in compared.firsts.items())]
    body = [
        [str(name)]
        + [count_cell(compared.counts[name][key]) for key in counted]
        + [cell(contrasts.members[name]) for contrasts in compared.by_metric.values()]
        for name in compared.order
    ]
    return Matrix([["", *header], *body]).narrowest()


def forests(panels: Sequence[Panel], subject: str, caption: str) -> list[Item]:
    if not panels:
        return []
    most = min(max(_MOST_INTERVALS // len(panels[0].lines), 1), _MOST_PANELS)
    caption += f" It shows the first {most} of {len(panels)} metrics." * (len(panels) > most)
    panels = [panel._replace(lines=panel.lines[:_MOST_INTERVALS]) for panel in panels[:most]]
    return [Figure(Forests(panels, subject), caption)]


def _gaps(compared: Compared) -> str:
    """Name, for each metric, the clearest difference that leaves out 0."""
    texts, level = [], next(iter(compared.firsts.values())).design.confidence_level
    for metric, contrasts in compared.by_metric.items():
        if pair := contrasts.clearest:
            line = published(own := contrasts.difference(*pair))
            numbers = " ".join(interval_cells(line))
            p = ("p = " + p_cell(line.extras["p_value"], level)).replace("= <", "< ")
            texts.append(f"{title(metric, own.info)}, {pair[0]} − {pair[1]}: {numbers}, {p}")
    if max(len(own.judged) for own in compared.by_metric.values()) < 2:
        return "Fewer than two subgroups can be judged, so none are compared."
    if not texts:
        return "No two subgroups differ clearly, which does not show that they are alike."
    return f"The clearest difference for each metric that has one: {'; '.join(texts)}."


def _differences(compared: Compared) -> list[Item]:
    lines, panels, standings = list[Any](), [], []
    for metric, contrasts in compared.by_metric.items():
        name = title(metric, info := compared.firsts[metric].info)
        pairs = {f"{a} − {b}": contrasts.difference(a, b) for a, b in pairs_to_show(contrasts)}
        own = [published(difference, difference=label) for label, difference in pairs.items()]
        lines += [line._replace(labels={"metric": name, **line.labels}) for line in own]
        names = [
            " − ".join(shortened(name, 20) for name in pair) for pair in pairs_to_show(contrasts)
        ]
        own = [line._replace(labels={"": name}) for line, name in zip(own, names, strict=True)]
        panels += [Panel(heading(metric, info), own)] * bool(own)
        standings += [f"{name}: {standing(contrasts, as_published=True)}"] * (
            contrasts.best is not None
        )
    return [
        *[lines] * bool(lines),
        *forests(panels, "differences", CAPTIONS["differences"]),
        *standings,
    ]


def _overlays(stores: Mapping[Hashable, Predictions | None], n_draws: int) -> list[Figure]:
    """With many classes or outputs, show one kind of curve for each of the main ones."""
    kept = {
        name: store for name, store in stores.items() if store and curves.available_curves(store)
    }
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
            caption = CAPTIONS["regression" if curves.is_regression(first) else kind]
            caption += f" Only for {listed(shown)}." * (len(shown) < len(stores))
            figures.append(Figure(CurveDisplay(bands), caption))
    return figures
