"""Run a job's tasks through joblib. Nothing else in the package does."""

import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing
from functools import lru_cache, partial
from math import ceil
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from sklearn import config_context
from threadpoolctl import ThreadpoolController

from .fingerprint import fingerprint
from .job import Job, Outcome, Task
from .options import Options

# A batch should outlast its own dispatch, yet keep the progress bar moving.
_BATCH_SECONDS = 0.01, 2.0
_ATTEMPTS = 5


def _call(key: Any, function: Callable[[], Any]) -> Any:
    return function()


def stored(memory: Any, key: Any, function: Callable[[], Any]) -> Any:
    """Call ``function``, unless ``memory`` holds its result under ``key``."""
    return function() if memory is None else memory.cache(_call, ignore=["function"])(key, function)


@lru_cache(maxsize=1)
def _thread_pools(n_modules: int) -> ThreadpoolController:
    """Finding the pools is slow, and only an import can add one."""
    return ThreadpoolController()


def one_thread() -> Any:
    """Limit native threads: workers then do not compete, and sums round the same way."""
    return _thread_pools(len(sys.modules)).limit(limits=1)


def _run_batch(job: Job, tasks: Sequence[Task], memory: Any, key: str | None) -> list[Outcome]:
    outcomes = []
    with config_context(**job.config), one_thread():
        for task in tasks:
            try:
                outcomes.append(stored(memory, (key, *map(int, task)), partial(job.run, task)))
            except Exception as error:
                outcomes.append(Outcome(error=f"{type(error).__name__}: {error}"))
    return outcomes


class Dispatcher:
    """``fit_seconds`` is roughly how long one fit takes; it affects batch sizes only."""

    def __init__(self, job: Job, options: Options, fit_seconds: float) -> None:
        self.job = job
        self.options = options
        self.batch_limits = [ceil(limit / max(fit_seconds, 1e-4)) for limit in _BATCH_SECONDS]
        self.key = None if options.memory is None else fingerprint(job)

    def run(self, tasks: Sequence[Task], receive: Callable[[Task, Outcome], None]) -> None:
        """Hand each outcome to ``receive``, in order."""
        waiting = deque(self._batches(tasks))
        # Threads that restore shared settings out of turn must not leave them changed.
        with warnings.catch_warnings(), one_thread():
            for attempts_left in reversed(range(_ATTEMPTS)):
                try:
                    return self._drain(waiting, receive)
                except CancelledError:
                    # A Dask worker died with its copy of the data. Send it again.
                    if not attempts_left:
                        raise

    def _drain(
        self, waiting: deque[Sequence[Task]], receive: Callable[[Task, Outcome], None]
    ) -> None:
        memory = self.options.memory
        calls = [delayed(_run_batch)(self.job, batch, memory, self.key) for batch in waiting]
        with closing(self._results(calls)) as results:
            for outcomes in results:
                for task, outcome in zip(waiting.popleft(), outcomes, strict=True):
                    receive(task, outcome)

    def _results(self, calls: list[Any]) -> Any:
        try:
            parallel = Parallel(self.options.n_jobs, batch_size=1, return_as="generator")
        except ValueError:  # multiprocessing and Ray can only return everything at the end
            parallel = Parallel(self.options.n_jobs, batch_size=1)
        yield from parallel(calls)

    def _batches(self, tasks: Sequence[Task]) -> Iterator[Sequence[Task]]:
        """Shrink the batches towards the end, so that the workers finish together."""
        n_shares = 3 * effective_n_jobs(self.options.n_jobs)
        smallest, largest = self.batch_limits
        while tasks:
            size = min(max(ceil(len(tasks) / n_shares), smallest), largest)
            yield tasks[:size]
            tasks = tasks[size:]
