"""Turn the measurements into the tables and the figure of the docs."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..pages import DOCS, markdown, publish
from .scenarios import SCENARIOS
from .trials import OTHER_LEVELS, OURS
from .unseen import UNSEEN

ORDER = {(s.study, s.name): position for position, s in enumerate(SCENARIOS + UNSEEN)}
# Rules that make fewer fits than the default, those that run beside others on fewer data sets,
# and a truth that the interval is not meant for.
ASIDE = ["16 fits", "out of fold", "rivals", "after a backtest"]
CELL = ["study", "scenario", "metric"]


def percent(share):
    return f"{share:.1%}"


def cells_of(rows):
    """Give one row per cell and rule. A rule that gives no interval has missed."""
    rows = rows.assign(
        held=(rows.low <= rows.truth + 1e-12) & (rows.truth - 1e-12 <= rows.high),
        below=rows.truth < rows.low - 1e-12,
        above=rows.truth > rows.high + 1e-12,
        width=rows.high - rows.low,
        error=(rows.centre - rows.truth).abs(),
    )
    cells = rows.groupby([*CELL, "rule"], sort=False).agg(
        n=("held", "size"),
        coverage=("held", "mean"),
        below=("below", "mean"),
        above=("above", "mean"),
        width=("width", "median"),
        fits=("fits", "median"),
        reach=("error", lambda errors: errors.quantile(0.95)),
    )
    cells["se"] = np.sqrt(cells.coverage * (1 - cells.coverage) / cells.n)
    cells["to_oracle"] = cells.width / (2 * cells.groupby(CELL).reach.transform("min"))
    cells["to_own_oracle"] = cells.width / (2 * cells.reach)
    ours = cells.xs(OURS, level="rule")
    cells = cells.reset_index().join(ours[["width", "coverage"]].add_prefix("our_"), on=CELL)
    return cells.assign(ours_to_rule=cells.our_width / cells.width)


def summarise(cells, by):
    return pd.DataFrame(
        {
            by: name,
            "cells": len(own),
            "mean coverage": percent(own.coverage.mean()),
            "worst cell": percent(own.coverage.min()),
            "cells under 90%": (own.coverage < 0.9).sum(),
            "truth below / above": f"{percent(own.below.mean())} / {percent(own.above.mean())}",
            "width / oracle": f"{own.to_oracle.median():.2f}",
        }
        | (
            {
                "our width / its": f"{own.ours_to_rule.median():.2f}",
                "fits": f"{own.fits.median():.0f}",
            }
            if by == "rule"
            else {"width / own oracle": f"{own.to_own_oracle.median():.2f}"}
        )
        for name, own in cells.groupby(by, sort=False)
    )


def listed(cells):
    return pd.DataFrame(
        {
            "scenario": cells.scenario,
            "metric": cells.metric,
            "data sets": cells.n,
            "coverage": [
                f"{c:.1%} ± {100 * se:.1f}" for c, se in zip(cells.coverage, cells.se, strict=True)
            ],
            "truth below": cells.below.map(percent),
            "truth above": cells.above.map(percent),
            "width / oracle": cells.to_oracle.map("{:.2f}".format),
        }
    )


def interval_tables(rows, write):
    cells = cells_of(rows)
    ours = cells[cells.rule == OURS]
    if (ours.study == "unseen").all():
        return {"unseen": summarise(ours, "study"), "unseen cells": listed(ours)}
    levels = {f"{OURS} {level:.0%}": level for level in OTHER_LEVELS}
    side_by_side = cells[(cells.study == "rivals") & ~cells.rule.isin(levels)]
    after = ours[ours.study == "after a backtest"]
    cheap, ours = ours[ours.study.isin(ASIDE[:2])], ours[~ours.study.isin(ASIDE)]
    by_level = cells[cells.rule.isin(levels) & ~cells.study.isin(ASIDE)].groupby("rule").coverage
    if write:
        plot(side_by_side)
        columns = [*CELL, "rule", "n", "coverage", "se", "below", "above", "width", "to_oracle"]
        shown = cells.rule.str.startswith(OURS) | (cells.study == "rivals")
        cells.loc[shown, columns].to_csv(DOCS / "coverage.csv", index=False, float_format="%.4g")
    return {
        "modes": summarise(pd.concat([ours.assign(study="all"), ours]), "study"),
        "cheap": summarise(cheap, "study"),
        "cheap cells": listed(cheap.assign(scenario=cheap.study + ": " + cheap.scenario)),
        "after a backtest": listed(after),
        "rules": summarise(side_by_side, "rule"),
        "levels": pd.DataFrame(
            {
                "level": rule.split()[1],
                "mean coverage": percent(c.mean()),
                "worst cell": percent(c.min()),
            }
            for rule, c in by_level
        ),
        "lowest": listed(ours[ours.coverage < 0.93].sort_values("coverage")),
        "widest": listed(ours.nlargest(5, "to_oracle")),
        "cells": listed(ours),
    }


def rejection_table(rows):
    rates = (
        rows.astype({"rejected": float}).groupby([*CELL[1:], "rule"], sort=False).rejected.mean()
    )
    table = rates.map(percent).unstack(sort=False).fillna("")
    return table[[OURS, *table.columns.drop(OURS)]].reset_index()


def difference_table(rows):
    rows = rows.assign(
        held=(rows.low <= rows.truth) & (rows.truth <= rows.high),
        found=(rows.low > 0) | (rows.high < 0),
        width=rows.high - rows.low,
    )
    table = []
    for (scenario, metric), both in rows.groupby(CELL[1:], sort=False):
        own, other = both[both.rule == OURS], both[both.rule != OURS]
        row = {"scenario": scenario, "metric": metric, "coverage": percent(own.held.mean())}
        row |= {"found": percent(own.found.mean()), "passed": percent(own.passed.mean())}
        if len(other):
            ratio = own.width.median() / other.width.median()
            row |= {"reference": other.rule.iloc[0], "its coverage": percent(other.held.mean())}
            row |= {"it found": percent(other.found.mean()), "our width / its": f"{ratio:.2f}"}
        table.append(row)
    return pd.DataFrame(table).fillna("")


def search_table(rows):
    table = []
    for (scenario, metric), own in rows.groupby(CELL[1:], sort=False):
        before, after = (own.best - own.truth).mean(), (own.centre - own.truth).mean()
        held = ((own.low <= own.truth) & (own.truth <= own.high)).mean()
        table.append(
            {
                "scenario": scenario,
                "metric": metric,
                "bias of `best_score_`": f"{before:+.3f}",
                "bias left": f"{after:+.3f} ± {(own.centre - own.truth).sem():.3f}",
                "coverage": percent(held),
                "median width": f"{(own.high - own.low).median():.3f}",
            }
        )
    return pd.DataFrame(table)


def band_table(rows):
    return pd.DataFrame(
        {
            "scenario": scenario,
            "curve": kind,
            "pointwise, mean": percent(own.held.mean()),
            "pointwise, worst point": percent(own.groupby("point").held.mean().min()),
            "simultaneous": percent(own.groupby("dataset").whole.first().mean()),
            "mean width": f"{own.width.mean():.3f}",
        }
        for (scenario, kind), own in rows.groupby(CELL[1:], sort=False)
    )


def site_table(rows):
    cells = rows.groupby(["scenario", "part", "metric"], sort=False).apply(
        lambda own: f"{percent(own.held.mean())}, {own.width.median():.3f}"
    )
    return cells.unstack(sort=False).reset_index()


def rerun_table(rows):
    return pd.DataFrame(
        {
            "scenario": scenario,
            "metric": metric,
            "`mc_error`": f"{(own.said**2).mean() ** 0.5:.4f}",
            "sd over reruns": f"{max(own.low.std(), own.high.std()):.4f}",
            "width": f"{(own.high - own.low).mean():.3f}",
        }
        for (scenario, metric), own in rows.groupby(CELL[1:], sort=False)
    )


def plot(cells):
    rules = [rule for rule in cells.rule.unique() if rule != "sd / √draws"]
    figure = Figure(figsize=(7.5, 6.2), layout="constrained")
    axes = figure.subplots(3, 3, sharex=True, sharey=True)
    for ax, rule in zip(axes.flat, rules, strict=False):
        own, color = cells[cells.rule == rule], "#1f5c99" if rule == OURS else "#777777"
        x, y = own.to_oracle.clip(0.4, 4), 100 * own.coverage.clip(0.5)
        ax.axhline(95, color="#c23b22", lw=0.8)
        ax.axvline(1, color="#cccccc", lw=0.8)
        ax.scatter(x, y, s=12, color=color, alpha=0.6, linewidths=0, zorder=3)
        ax.set_title("sklearn-bootci" if rule == OURS else rule, fontsize=10, color=color)
        ax.set_xscale("log")
        ax.set_xticks([0.5, 1, 2, 4], ["0.5", "1", "2", "4+"])
        ax.set_yticks([50, 70, 90, 100], ["≤50", "70", "90", "100"])
        ax.minorticks_off()
        ax.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("width relative to the oracle; one dot per model, problem and metric", size=10)
    figure.supylabel("coverage of the 95% interval (%)", size=10)
    figure.savefig(DOCS / "coverage.png", dpi=130)


OTHER_TABLES = {
    "differences": difference_table,
    "equal": rejection_table,
    "unequal": rejection_table,
    "search": search_table,
    "bands": band_table,
    "sites": site_table,
    "reruns": rerun_table,
}


def report(rows, write, is_whole=True):
    position = [ORDER[key] for key in zip(rows.study, rows.scenario, strict=True)]
    rows = rows.assign(position=position).sort_values(["position", "dataset"], kind="stable")
    refused = rows[rows.refused].groupby("scenario").size().reset_index(name="data sets refused")
    rows = rows[~rows.refused]
    tables = {"unseen refused" if (rows.study == "unseen").all() else "refused": refused}
    tables = tables if is_whole else {}
    if len(with_intervals := rows[~rows.study.isin(OTHER_TABLES)]):
        tables |= interval_tables(with_intervals, write)
    for study, own in rows[rows.study.isin(OTHER_TABLES)].groupby("study"):
        tables[study] = OTHER_TABLES[study](own)
    for name, table in tables.items():
        text = markdown(table) if len(table) else "None."
        print(f"\n## {name}\n\n{text}")
        if write:
            publish("coverage.md", name, text)
