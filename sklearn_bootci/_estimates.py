"""The classical point estimates, side by side."""

from dataclasses import replace
from itertools import starmap
from typing import Any

import numpy as np

from ._data.fit_arguments import FitArguments, read_fit_data
from ._fitting.parallel import notes_on_fits, refit
from ._fitting.parts import parts_of
from ._fitting.plan import Plan
from ._fitting.series import lengthen_blocks
from ._inference.diagnostics import MOST_UNDEFINED, cause_of_nan, warn_once
from ._inference.intervals import TEXTBOOK_DRAWS
from ._inference.variance import finite_mean
from ._metrics.parsing import is_multimetric
from ._metrics.weighted import names_of, score_once
from ._options import Options
from ._predictions.store import Predictions
from ._report.tables import Estimates
from ._resampling.samplers import Stream, generator
from ._resampling.schemes import Bootstrap
from ._typing import Array, Data, Estimator, MemoryLike, RandomState
from ._validation import is_integer
from ._warnings import error_of, relaying

_IN_BAG = 0.632


@relaying()
def bootstrap_estimates(
    estimator: Estimator,
    X: Data,
    y: Data,
    *,
    groups: Data | None = None,
    scoring: object = None,
    n_resamples: int = 200,
    resampling: Bootstrap | None = None,
    n_jobs: int | None = None,
    random_state: RandomState = None,
    memory: MemoryLike = None,
    verbose: int = 0,
    **params: object,
) -> dict[str, Any]:
    """Compute the apparent, out-of-bag, .632, .632+ and optimism-corrected scores.

    These are for reports that ask for them by name. The last three flatter a model
    that memorises its rows, so none is the centre of the default interval. With the
    same ``random_state``, the draws are those of :class:`BootstrapEvaluator`.

    Parameters
    ----------
    estimator, scoring, n_resamples, resampling, n_jobs, random_state, memory, verbose
        As in :class:`BootstrapEvaluator`.
    X, y, groups, **params
        As in :meth:`BootstrapEvaluator.fit`.

    Returns
    -------
    dict
        Scores by label, within a dict by metric if there are several. It prints as a table.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn_bootci import bootstrap_estimates
    >>> X, y = np.random.default_rng(0).normal(size=(1000, 3)), [0, 1] * 500
    >>> scores = bootstrap_estimates(KNeighborsClassifier(1), X, y, n_resamples=30, random_state=0)
    >>> [round(scores[label], 1) for label in ("apparent", "out-of-bag", ".632", ".632+")]
    [1.0, 0.5, 0.7, 0.5]
    """
    options = Options(n_resamples, 0.95, "auto", resampling, n_jobs, random_state, verbose, memory)
    options.follow(part for part, _ in parts_of(estimator) if groups is None)
    data = read_fit_data([estimator], FitArguments(X, y, groups, params=params), options.in_blocks)
    plan = Plan([estimator], data, scoring, options)
    if options.measures_blocks:
        lengthen_blocks(plan, [None])
    plan.in_sample, plan.splits = True, plan.splits._replace(n_folds=0, n_halves=0)
    store = plan.fit_in_full(0)
    plan.skip_needless_checks()
    refit(
        plan,
        [store],
        n_repeats=0,
        n_draws=n_resamples if is_integer(n_resamples) else TEXTBOOK_DRAWS,
    )
    # Each has the shape (draws, names).
    out_of_bag, own, everywhere = np.stack([fit.scores for fit in store.draws if not fit.error], 1)
    names, notes = names_of(store.metrics), list(notes_on_fits(plan, store))
    for name, n_nan in zip(names, np.isnan(out_of_bag).sum(axis=0), strict=True):
        if n_nan > MOST_UNDEFINED * len(out_of_bag) and (raised := error_of(name)):
            raise raised.rebuilt()
        if n_nan:
            cause = cause_of_nan(name, data.train)
            notes.append(f"{name} is undefined in {n_nan} draws ({cause}).")
    warn_once(notes)
    apparent, optimism = score_once(store.metrics, store.final), finite_mean(own - everywhere, 0)
    columns = np.column_stack([apparent, finite_mean(out_of_bag, 0), _by_chance(store), optimism])
    table: Any = dict(zip(names, starmap(_point_estimates, columns.tolist()), strict=True))
    return Estimates(table if is_multimetric(scoring) or len(table) > 1 else table[names[0]])


def _by_chance(store: Predictions) -> Array:
    """Score the predictions against shuffled targets."""
    rows, rng, scores = store.rows, generator(store.design.seed, Stream.SPLIT), []
    for _ in range(np.clip(100_000 // len(rows), 5, 200)):
        shuffled = replace(replace(rows, X=None).take(rng.permutation(len(rows))), X=rows.X)
        scores.append(score_once(store.metrics, store.final._replace(rows=shuffled)))
    return finite_mean(np.array(scores), axis=0)


def _point_estimates(
    apparent: float, out_of_bag: float, no_information: float, optimism: float
) -> dict[str, float]:
    """Follow Efron and Tibshirani (1997) for .632 and .632+, and Harrell for optimism."""
    plain = (1 - _IN_BAG) * apparent + _IN_BAG * out_of_bag
    # The relative overfitting rate, in [0, 1], is the same for a score and for a loss.
    gain = apparent - no_information
    rate = min(max((apparent - out_of_bag) / gain, 0.0), 1.0) if gain else 0.0
    weight = (1 - _IN_BAG) * _IN_BAG * rate / (1 - (1 - _IN_BAG) * rate)
    return {
        "apparent": apparent,
        "out-of-bag": out_of_bag,
        ".632": plain,
        ".632+": plain - rate * gain * weight,
        "optimism-corrected": apparent - optimism,
    }
