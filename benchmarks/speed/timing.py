"""Time rivals in turns, and measure memory."""

import threading
from time import perf_counter

import numpy as np
import psutil


def race(contestants, rounds=5, budget=12.0):
    """Give each function's median time and last result. A first, warming round is dropped."""
    times, results = {name: [] for name in contestants}, {}
    started = perf_counter()
    for done in range(rounds + 1):
        for name, function in contestants.items():
            before = perf_counter()
            results[name] = function()
            times[name].append(perf_counter() - before)
        if done and perf_counter() - started > budget:
            break
    return {name: np.median(own[1:]) for name, own in times.items()}, results


def agree(ours, theirs, tolerance):
    if not np.allclose(ours, theirs, rtol=0, atol=tolerance):
        raise AssertionError(f"We and the peer disagree: {ours} against {theirs}.")


def peak_megabytes(function):
    """Run ``function``; give its time and the peak memory of this process and its workers."""
    me, peak, finished = psutil.Process(), [0], threading.Event()

    def watch():
        while not finished.wait(0.05):
            try:
                # Proportional size counts a page that workers share only once.
                sizes = [p.memory_full_info().pss for p in (me, *me.children(recursive=True))]
            except psutil.Error:
                continue
            peak.append(sum(sizes))

    watcher = threading.Thread(target=watch)
    watcher.start()
    started = perf_counter()
    try:
        function()
    finally:
        seconds = perf_counter() - started
        finished.set()
        watcher.join()
    return seconds, max(peak) / 1e6


def shown(seconds):
    return f"{1000 * seconds:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"
