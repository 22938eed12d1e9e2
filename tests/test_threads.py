"""Threads leave the process's warnings and settings as they were."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Thread

import numpy as np
import pytest
import sklearn
from sklearn.exceptions import InconsistentVersionWarning
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import make_scorer
from sklearn.naive_bayes import GaussianNB
from threadpoolctl import threadpool_info

from sklearn_bootci import bootstrap_statistic

from .spies import quick


class Says(GaussianNB):
    def __init__(self, warning=None):
        super().__init__()
        self.warning = warning

    def fit(self, X, y):
        warnings.warn(self.warning(), stacklevel=1)
        return super().fit(X, y)


def process_state():
    limits = {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}
    return list(warnings.filters), warnings.showwarning, sklearn.get_config(), limits


def test_each_thread_hears_its_own_warnings_and_leaves_nothing_changed(binary):
    def run(word):
        quick(Says(lambda: UserWarning(word)), n_resamples=10 * len(word)).fit(*binary)

    with warnings.catch_warnings(record=True, action="always") as heard:
        before = process_state()
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(run, ["a", "bb", "cccc"]))
        assert process_state() == before
        warnings.warn("still heard", stacklevel=1)
    expected = {f"{word} [raised {31 + 10 * len(word)} times]" for word in ("a", "bb", "cccc")}
    assert {str(warning.message) for warning in heard} == {*expected, "still heard"}


def old_pickle():
    versions = {"current_sklearn_version": "2", "original_sklearn_version": "1"}
    return InconsistentVersionWarning(estimator_name="Tree", **versions)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_warning_with_arguments_of_its_own_is_relayed(binary, n_jobs):
    with pytest.warns(InconsistentVersionWarning, match=r"(?s)estimator Tree.*raised 61 times"):
        quick(Says(old_pickle), n_jobs=n_jobs).fit(*binary)


def test_the_users_filters_hold(binary):
    with warnings.catch_warnings(record=True, action="always") as heard:
        warnings.filterwarnings("ignore", module=__name__)
        quick(Says(old_pickle)).fit(*binary)
    assert not heard
    with warnings.catch_warnings(action="error"), pytest.raises(InconsistentVersionWarning):
        quick(Says(old_pickle)).fit(*binary)


def test_our_threads_get_the_callers_configuration(binary, rng):
    amounts = rng.uniform(1, 9, 200)
    with sklearn.config_context(enable_metadata_routing=True, working_memory=7):
        gain = make_scorer(lambda y, labels, amount: np.mean(amount * (y == labels)))
        options = {"scoring": gain.set_score_request(amount=True), "n_resamples": 200}
        model = FrozenEstimator(GaussianNB().fit(*binary))
        one, two = (quick(model, n_jobs=n, **options).fit(*binary, amount=amounts) for n in (1, 2))

        def statistic(x):
            return sklearn.get_config()["working_memory"] + x.mean() / 100

        scores = bootstrap_statistic(amounts, statistic, n_resamples=50, n_jobs=2).scores
    np.testing.assert_array_equal(one.scores_, two.scores_)
    assert scores.max() < 8


def test_a_thread_that_outlives_a_filter_does_not_bring_it_back():
    started, released, before = Event(), Event(), process_state()

    def waiting(x):
        started.set()
        return released.wait() * x.mean()

    thread = Thread(target=lambda: bootstrap_statistic(range(9), waiting, n_resamples=10))
    with warnings.catch_warnings(action="ignore"):
        thread.start()
        started.wait()
    released.set()
    thread.join()
    assert process_state() == before
