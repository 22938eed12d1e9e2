"""Run tasks on joblib's workers, in batches, and hand back each result in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from math import ceil
from traceback import format_exc
from typing import Any, NamedTuple

from joblib import Parallel, delayed, effective_n_jobs
from sklearn import config_context

from .._threads import native_threads
from .._warnings import Raised

# A batch should outlast its own dispatch, yet keep the progress bar moving.
_BATCH_SECONDS = 0.01, 2.0
_ATTEMPTS = 5


class Job(NamedTuple):
    """Each task is ``function(shared, task)``, under scikit-learn's ``config``."""

    function: Callable[[Any, Any], Any]
    shared: Any
    config: Mapping[str, Any]
    n_jobs: int | None
    seconds: float  # that one task takes

    def run(self, tasks: Sequence[Any], receive: Callable[[Any, Any], None]) -> None:
        waiting = deque(_batches(tasks, effective_n_jobs(self.n_jobs), self.seconds))
        for attempts_left in reversed(range(_ATTEMPTS)):
            results = self._results(list(waiting))
            try:
                for found in results:
                    if isinstance(found, Raised):
                        note = "" if found.original else f"In a worker: {found.source}"
                        raise found.rebuilt(note=note)
                    for task, result in zip(waiting.popleft(), found, strict=True):
                        receive(task, result)
                return
            except BaseException as error:
                # A Dask worker that dies takes its copy of the data along, so send that again.
                if not (isinstance(error, CancelledError) and attempts_left):
                    results.throw(error)  # joblib stops the workers and raises it

    def _results(self, batches: list[Sequence[Any]]) -> Generator[Any, None, None]:
        try:
            parallel = Parallel(self.n_jobs, batch_size=1, return_as="generator")
        except ValueError:  # multiprocessing and Ray can only return everything at the end
            parallel = Parallel(self.n_jobs, batch_size=1)
        common = self.function, self.shared, self.config, effective_n_jobs(self.n_jobs)
        yield from parallel([delayed(_run_batch)(*common, batch) for batch in batches])


def _run_batch(
    function: Any, shared: Any, config: Mapping[str, Any], n_workers: int, tasks: Sequence[Any]
) -> list[Any] | Raised:
    try:
        with config_context(**config), native_threads(n_workers):
            return [function(shared, task) for task in tasks]
    except Exception as error:  # one that cannot be unpickled would break the pool
        return Raised(type(error), str(error), format_exc(), error)


def _batches(tasks: Sequence[Any], n_workers: int, seconds: float) -> Iterator[Sequence[Any]]:
    """Shrink the batches towards the end, so that the workers finish together."""
    smallest, largest = (ceil(limit / max(seconds, 1e-4)) for limit in _BATCH_SECONDS)
    while tasks:
        size = min(max(ceil(len(tasks) / (3 * n_workers)), smallest), largest)
        yield tasks[:size]
        tasks = tasks[size:]
