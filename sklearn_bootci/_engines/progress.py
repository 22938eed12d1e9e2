"""The progress bar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .options import Options

Advance = Callable[[int], object]


def ignore(n_done: int) -> None:
    """Stand in for a bar that nobody asked for."""


@contextmanager
def progress(options: Options, total: int) -> Iterator[Advance]:
    if not options.verbose:
        yield ignore
        return
    # In a notebook without widgets this import warns, which quiet runs should be spared.
    from tqdm.auto import tqdm

    with tqdm(desc="Bootstrap", total=total) as bar:
        yield bar.update
