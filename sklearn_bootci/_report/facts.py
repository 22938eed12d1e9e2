"""What was validated, in a few lines that outlast the predictions."""

from collections.abc import Sequence

import numpy as np

from .._data.rows import Rows
from .._predictions.curves import is_regression
from .._predictions.events import likely_event
from .._predictions.store import Predictions
from .._resampling.samplers import effective_size
from .._typing import Array

Facts = Sequence[Sequence[str]]  # pairs of a term and its text
MODEL, PREDICTIONS_ONLY = "Model", "given by its predictions"
_MOST_LISTED = 10


def facts_of(store: Predictions) -> Facts:
    rows, design = store.rows, store.design
    if design.given_splits and store.n_folds:
        rows = rows.take(np.unique(np.hstack([fit.indices for fit in store.repeat(0)])))
    weights = next((w for m in store.metrics if (w := m.weights(rows)) is not None), None)
    facts = {MODEL: store.model_text or PREDICTIONS_ONLY, "Rows": f"{len(rows):,}"}
    if len(rows) < len(store.rows):
        facts["Rows"] += f" scored, of {len(store.rows):,}"
    if store.n_training_rows:
        facts["Rows"] += f" held out, and {store.n_training_rows:,} for training"
    facts |= _outcome(store, rows, weights)
    facts["Groups"] = "none; rows are taken to be independent"
    if design.unit == "blocks":
        facts["Groups"] = f"{design.data} in time order, drawn as {design.resampled}"
    elif rows.groups is not None:
        sizes = np.unique(rows.groups, return_counts=True)[1]
        span = " to ".join(f"{size:,}" for size in sorted({sizes.min(), sizes.max()}))
        facts["Groups"] = f"{len(sizes):,} groups, of {span} rows each"
    facts["Weights"] = "none"
    if weights is not None:
        size = effective_size(np.ones(len(rows), dtype=bool), weights)
        facts["Weights"] = f"scores are weighted; the effective number of rows is {size:,.0f}"
    return tuple(facts.items())


def _outcome(store: Predictions, rows: Rows, weights: Array | None) -> dict[str, str]:
    names = rows.names
    if is_regression(store):
        values = rows.target.reshape(len(rows), -1)[:, :_MOST_LISTED].T
        texts = [f"mean {own.mean():.4g}, SD {own.std(ddof=1):.4g}" for own in values]
        if len(names) == 1:
            return {"Outcome": texts[0]}
        named = [f"{name}: {text}" for name, text in zip(names, texts, strict=False)]
        return {"Outputs": _listed(named, len(names))}
    if rows.classes is None and rows.outputs.kind != "multilabel":
        return {}
    counts = rows.label_counts()
    shares = [_share(count / len(rows)) for count in counts]
    if not rows.is_binary:
        most = sorted(np.argsort(-counts, kind="stable")[:_MOST_LISTED])
        texts = [f"{names[i]}: {counts[i]:,} ({shares[i]})" for i in most]
        return {"Labels" if rows.outputs.is_table else "Classes": _listed(texts, len(names))}
    event = likely_event(store)[0]
    prevalence = shares[event]
    if weights is not None:
        prevalence += f", and {_share(np.average(rows.target == event, weights=weights))} weighted"
    events = f"{counts[event]:,}, where the outcome is {names[event]!r}"
    return {"Events": events, "Prevalence": prevalence}


def _share(share: float) -> str:
    return f"{share:.1%}" if share >= 0.01 else f"{100 * share:.2g}%"


def _listed(texts: list[str], n_all: int) -> str:
    return "; ".join(texts) + f"; and {n_all - len(texts):,} more" * (n_all > len(texts))
