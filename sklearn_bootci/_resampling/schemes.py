"""The public resampling schemes, which are also cross-validation splitters."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass

from sklearn.utils.metadata_routing import MetadataRequest

from .._data.columns import codes_of, n_rows_of
from .._data.time_order import check_in_order, index_dates, read_groups
from .._typing import Array, Data, RandomState
from .._validation import check_count, check_size, seed_from
from .blocks import BlockSampler
from .samplers import Sampler, Stream, generator


@dataclass(frozen=True)
class Bootstrap:
    """Draw rows with replacement, or whole groups when groups are given.

    Parameters
    ----------
    n_splits : int, default=200
        Number of draws when used as ``cv=``. As ``resampling=``, set ``n_resamples``.
    draw_size : float or int, default=None
        How many rows (or groups) a draw takes, as a share or a number. None takes as
        many as there are. The default interval is still for the model fitted on all
        training rows.
    random_state : int, RandomState or Generator, default=None
        Seed of the draws. As ``resampling=``, the caller's ``random_state`` comes first.

    Examples
    --------
    >>> from sklearn_bootci import Bootstrap
    >>> train, test = next(Bootstrap(draw_size=0.9, random_state=0).split(range(100)))
    >>> len(train), set(train) & set(test)
    (90, set())
    """

    n_splits: int = 200
    _: KW_ONLY
    draw_size: float | None = None
    random_state: RandomState = None

    def __post_init__(self) -> None:
        check_count("n_splits", self.n_splits, 1)
        check_size("draw_size", self.draw_size)

    def split(
        self, X: Data, y: Data | None = None, groups: Data | None = None
    ) -> Iterator[tuple[Array, Array]]:
        """Yield each draw's sorted training rows, with repeats, and its out-of-bag rows.

        Parameters
        ----------
        X : array-like of length n_samples
            The data; only its length is used.
        y : array-like of shape (n_samples,), default=None
            Class labels, for stratified draws.
        groups : array-like of shape (n_samples,), default=None
            Rows with the same value are drawn together.

        Yields
        ------
        train, test : ndarray
            Row positions.
        """
        n_rows = n_rows_of(X)
        stratified = isinstance(self, StratifiedBootstrap) and y is not None
        in_blocks = isinstance(self, BlockBootstrap)
        if in_blocks and groups is None:
            check_in_order(index_dates(X, y))
        classes = codes_of("y", y, n_rows)[1] if stratified else None
        codes = read_groups("groups", groups, n_rows, in_blocks)[1]
        sampler = self._sampler(n_rows, classes, codes)
        seed = seed_from(self.random_state)
        for draw in range(self.n_splits):
            yield sampler.out_of_bag(generator(seed, Stream.DRAW, draw))

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        """Return ``n_splits``; the arguments exist for scikit-learn's sake."""
        return self.n_splits

    def get_metadata_routing(self) -> MetadataRequest:
        """Ask scikit-learn's metadata routing for ``groups``."""
        request = MetadataRequest(owner=type(self).__name__)
        request.split.add_request(param="groups", alias=True)
        return request

    def _sampler(self, n_rows: int, classes: Array | None, groups: Array | None) -> Sampler:
        return Sampler(n_rows, groups=groups, classes=classes, draw_size=self.draw_size)


@dataclass(frozen=True)
class GroupBootstrap(Bootstrap):
    """Draw whole groups with replacement, and refuse to run without ``groups``.

    The parameters are those of :class:`Bootstrap`; ``draw_size`` counts groups.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bootci import GroupBootstrap
    >>> groups = np.repeat(np.arange(10), 3)
    >>> train, test = next(GroupBootstrap(random_state=0).split(groups, groups=groups))
    >>> set(groups[train]) & set(groups[test])
    set()
    """

    def _sampler(self, n_rows: int, classes: Array | None, groups: Array | None) -> Sampler:
        if groups is None:
            raise ValueError("GroupBootstrap needs groups. Pass groups= with the data.")
        return super()._sampler(n_rows, classes, groups)


@dataclass(frozen=True)
class StratifiedBootstrap(Bootstrap):
    """Draw within each class, so that every draw keeps the class counts.

    Use it when the study design fixed those counts. Otherwise it hides the chance in
    the prevalence, and intervals for the Brier score or precision come out too narrow.
    With groups, each group is drawn whole, within the class that it is richest in.
    The parameters are those of :class:`Bootstrap`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_bootci import StratifiedBootstrap
    >>> y = np.array([1] * 4 + [0] * 36)
    >>> {int(y[train].sum()) for train, _ in StratifiedBootstrap().split(y, y)}
    {4}
    """

    def _sampler(self, n_rows: int, classes: Array | None, groups: Array | None) -> Sampler:
        if classes is None or classes.max() >= n_rows / 2:
            raise ValueError("StratifiedBootstrap needs class labels. Use Bootstrap instead.")
        return Sampler(
            n_rows, groups=groups, classes=classes, stratified=True, draw_size=self.draw_size
        )


@dataclass(frozen=True, kw_only=True)
class BlockBootstrap(Bootstrap):
    """Draw blocks of consecutive rows or periods, for data that depend on their past.

    ``groups`` are periods, such as each row's date in a panel of shops, and the rows may then
    come in any order. Without them each row is a period, and the rows must be in time order.
    Folds are consecutive too, and ``test_size`` holds out the last periods.

    Parameters
    ----------
    n_splits, draw_size, random_state
        As in :class:`Bootstrap`.
    block_length : int, default=None
        Periods in a block. None takes the square root of their number, and as ``resampling=``
        lengthens that to six times the measured reach of the dependence, while six blocks remain.
    gap : int, default=None
        Periods left unused between training rows and scored rows. None takes a quarter
        of a block. Make it at least as long as any window that features look across.

    Examples
    --------
    >>> from sklearn_bootci import BlockBootstrap
    >>> scheme = BlockBootstrap(block_length=20, gap=5, random_state=0)
    >>> train, test = next(scheme.split(range(400)))
    >>> int(abs(train[:, None] - test).min())
    6
    """

    block_length: int | None = None
    gap: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.block_length is not None:
            check_count("block_length", self.block_length, 1)
        if self.gap is not None:
            check_count("gap", self.gap, 0)

    def _sampler(
        self, n_rows: int, classes: Array | None, groups: Array | None, reach: float = 0.0
    ) -> Sampler:
        return BlockSampler(n_rows, groups, self.block_length, self.gap, self.draw_size, reach)
