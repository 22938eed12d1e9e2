"""Backends, clusters, resuming and interruption."""

import os
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config
from sklearn.naive_bayes import GaussianNB

from sklearn_bootci import StratifiedBootstrap, bootstrap_predictions

from .spies import quick


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("backend", ["threading", "multiprocessing"])
def test_other_backends_give_the_serial_result(binary, backend):
    with parallel_config(backend, n_jobs=2):
        other = quick().fit(*binary)
    assert other.result_.to_dict() == quick().fit(*binary).result_.to_dict()


class Travelling(np.ndarray):
    """An array that logs each time a process unpacks it."""

    def __reduce_ex__(self, protocol):
        return arrive, (np.asarray(self), os.environ["ARRIVALS"])


def arrive(array, log):
    with open(log, "a") as file:
        print(os.getpid(), file=file)
    return array


class DiesOnce(GaussianNB):
    def __init__(self, parent=None, marker=None):
        super().__init__()
        self.parent = parent
        self.marker = marker

    def fit(self, X, y):
        if (
            self.marker
            and os.getpid() != self.parent
            and len(y) == 200
            and not Path(self.marker).exists()
        ):
            Path(self.marker).touch()
            os._exit(1)
        return super().fit(X, y)


@pytest.fixture
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.filterwarnings("ignore")
def test_dask_gives_the_serial_result_even_if_a_worker_dies(binary, client, tmp_path, monkeypatch):
    X, y = binary
    expected = quick(n_resamples=200).fit(X, y).result_.to_dict()
    monkeypatch.setenv("ARRIVALS", str(tmp_path / "arrivals"))
    with parallel_config(backend="dask"):
        assert (
            quick(n_resamples=200, n_jobs=-1).fit(X.view(Travelling), y).result_.to_dict()
            == expected
        )
        arrivals = (tmp_path / "arrivals").read_text().split()
        assert 1 <= len(arrivals) == len(set(arrivals))
        dying = DiesOnce(os.getpid(), str(tmp_path / "died"))
        found = quick(dying, n_resamples=200, n_jobs=-1).fit(X, y).result_.to_dict()
        assert found | {"facts": expected["facts"]} == expected  # it describes another model
    assert (tmp_path / "died").exists()


SCRIPT = """
import sys, time
import numpy as np
from sklearn.naive_bayes import GaussianNB
from sklearn_bootci import BootstrapEvaluator

class Slow(GaussianNB):
    def fit(self, X, y):
        with open("fits", "a") as log:
            log.write(".")
        time.sleep(0.05)
        return super().fit(X, y)

X, y = np.random.default_rng(0).normal(size=(60, 2)), np.arange(60) % 2
options = {"n_resamples": int(sys.argv[1]), "n_jobs": 2, "memory": "kept", "random_state": 0}
print(tuple(BootstrapEvaluator(Slow(), **options).fit(X, y).ci_))
"""


def started(folder, n_resamples):
    (folder / "run.py").write_text(SCRIPT)
    (folder / "fits").write_text("")
    # A shell may have left SIGINT ignored, which a child would inherit.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = psutil.Popen(
        [sys.executable, "run.py", str(n_resamples)], cwd=folder, stderr=subprocess.DEVNULL
    )
    signal.signal(signal.SIGINT, previous)
    while (folder / "fits").stat().st_size < 30:
        assert process.poll() is None
        time.sleep(0.02)
    return process


def test_a_killed_run_resumes_to_the_same_result(tmp_path):
    process = started(tmp_path, 60)
    for victim in [*process.children(recursive=True), process]:
        victim.kill()
    process.wait()
    (tmp_path / "fits").write_text("")
    printed = subprocess.check_output([sys.executable, "run.py", "60"], cwd=tmp_path, text=True)
    X, y = np.random.default_rng(0).normal(size=(60, 2)), np.arange(60) % 2
    assert printed.strip() == str(tuple(quick(n_resamples=60).fit(X, y).ci_))
    assert (tmp_path / "fits").stat().st_size <= 98 - 24


def test_ctrl_c_stops_the_workers(tmp_path):
    process = started(tmp_path, 50_000)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=60)
    n_fits = (tmp_path / "fits").stat().st_size
    time.sleep(0.5)
    assert (tmp_path / "fits").stat().st_size == n_fits < 500


def test_memory_does_not_grow_with_draws_times_rows(rng):
    y = np.arange(100_000) % 2
    risk, peaks = rng.random(100_000), []
    for n_resamples in 20, 200:
        tracemalloc.start()
        bootstrap_predictions(y, y_score=risk, scoring="neg_brier_score", n_resamples=n_resamples)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]


@pytest.mark.parametrize("scoring", ["roc_auc", "neg_brier_score"])
def test_fixed_draws_depend_on_neither_threads_nor_their_number(rng, scoring):
    options = {"y_score": rng.random(5000), "scoring": scoring, "random_state": 0}
    few = bootstrap_predictions(np.arange(5000) % 2, n_resamples=70, **options)
    many = bootstrap_predictions(np.arange(5000) % 2, n_resamples=300, n_jobs=2, **options)
    np.testing.assert_allclose(few.scores, many.scores[:70], rtol=1e-12)


def test_memory_does_not_grow_as_groups_times_classes():
    groups, y = np.arange(40_000) // 2, np.arange(40_000) % 1000
    tracemalloc.start()
    next(StratifiedBootstrap(random_state=0).split(y, y, groups))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 1000  # under a byte for each pair
