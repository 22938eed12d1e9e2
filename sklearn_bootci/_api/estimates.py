"""The classical point estimates, side by side."""

from typing import Any

from .._boundary.inputs import read_inputs
from .._boundary.scoring import is_multimetric
from .._engines.optimism import estimate_classically
from .._engines.options import read_options
from .._views.tables import Estimates


def bootstrap_estimates(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    scoring: Any = None,
    n_resamples: int = 200,
    resampling: Any = None,
    n_jobs: int | None = None,
    random_state: Any = None,
    memory: Any = None,
    verbose: int = 0,
    **params: Any,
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
    options = read_options(locals())
    inputs = read_inputs([estimator], X, y, groups, None, None, params)
    table = estimate_classically(estimator, inputs, scoring, options)
    several = is_multimetric(scoring) or len(table) > 1
    return Estimates(table if several else next(iter(table.values())))
