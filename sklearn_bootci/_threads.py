"""Threads of our own, and the limit on those of native libraries."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from contextvars import copy_context
from functools import lru_cache
from threading import Lock

from sklearn import config_context, get_config
from threadpoolctl import ThreadpoolController

from ._typing import T

_LOCK = Lock()


@lru_cache(maxsize=1)
def _thread_pools(n_modules: int) -> ThreadpoolController:
    """Finding the pools is slow, and only an import can add one."""
    return ThreadpoolController()


def native_threads(n_workers: int) -> AbstractContextManager[object]:
    """Leave a lone worker its threads. Give each of several one, so that they do not compete."""
    if n_workers == 1:
        return nullcontext()
    with _LOCK:
        pools = _thread_pools(len(sys.modules))
        # Leave alone what another thread has limited, or its limit would be "restored" later.
        unlimited = [pool["filepath"] for pool in pools.info() if pool["num_threads"] != 1]
        return pools.select(filepath=unlimited).limit(limits=1)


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
