"""Threads of our own, and process-wide settings that callers' threads must share."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import copy_context
from functools import lru_cache
from threading import Lock

from sklearn import config_context, get_config
from threadpoolctl import ThreadpoolController

from ._typing import T

Setting = Callable[[], AbstractContextManager[object]]


def shared(setting: Setting) -> Setting:
    """Let the first thread in apply a process-wide setting, and the last one out undo it."""
    lock, applied, n_inside = Lock(), ExitStack(), 0

    @contextmanager
    def enter() -> Iterator[None]:
        nonlocal n_inside
        with lock:
            if not n_inside:
                applied.enter_context(setting())
            n_inside += 1
        try:
            yield
        finally:
            with lock:
                n_inside -= 1
                if not n_inside:
                    applied.close()

    return enter


@lru_cache(maxsize=2)
def _thread_pools(user_api: str, n_modules: int) -> ThreadpoolController:
    """Finding the pools is slow, and only an import can add one."""
    return ThreadpoolController().select(user_api=user_api)


_one_blas_thread = shared(lambda: _thread_pools("blas", len(sys.modules)).limit(limits=1))


@contextmanager
def one_native_thread() -> Iterator[None]:
    """Keep workers from competing, and sums rounding alike. OpenMP's limit is per thread."""
    with _one_blas_thread(), _thread_pools("openmp", len(sys.modules)).limit(limits=1):
        yield


def in_threads(function: Callable[[int], T], items: range, n_threads: int) -> list[T]:
    """NumPy releases the GIL, and threads start in far less time than joblib polls."""
    if n_threads == 1 or len(items) == 1:
        return [function(item) for item in items]
    context, config = copy_context(), get_config()

    def as_the_caller(item: int) -> T:
        with config_context(**config):
            return context.copy().run(function, item)

    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(as_the_caller, items))
