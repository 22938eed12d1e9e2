"""Type aliases, and what tells a type checker one metric's result from several."""

from collections.abc import Callable, Collection, Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeAlias, TypeVar, overload

import numpy as np
from joblib import Memory
from numpy.typing import ArrayLike, NDArray


class Estimator(Protocol):
    @property
    def fit(self) -> Callable[..., object]: ...


class Splitter(Protocol):
    @property
    def split(self) -> Callable[..., object]: ...


class Shaped(Protocol):
    @property
    def shape(self) -> tuple[int, ...]: ...


Array: TypeAlias = NDArray[Any]
# Anything with one entry per row: an array, a frame, a sparse matrix or a list.
Data: TypeAlias = ArrayLike | Shaped | Collection[object]
CrossValidation: TypeAlias = int | Splitter | Iterable[tuple[ArrayLike, ArrayLike]] | None
RandomState: TypeAlias = int | np.random.RandomState | np.random.Generator | None
MemoryLike: TypeAlias = str | PathLike[str] | Memory | None
Scorer: TypeAlias = Callable[..., float]
Several: TypeAlias = list[Any] | tuple[Any, ...] | set[Any] | Mapping[Any, Any] | Array

T = TypeVar("T")
# The type of ``scoring``, or of what a statistic returns.
if TYPE_CHECKING:
    import typing_extensions

    Scoring = typing_extensions.TypeVar("Scoring", covariant=True, default=str)
else:  # typing.TypeVar takes a default from Python 3.13
    Scoring = TypeVar("Scoring", covariant=True)


class ByMetric(Generic[Scoring]):
    """Has attributes that are one value, or with several metrics a dict by name."""


class PerMetric(property, Generic[T]):
    """Such an attribute."""

    if TYPE_CHECKING:

        def __init__(
            self, getter: Callable[[Any], T | dict[Any, T]], *, doc: str = ...
        ) -> None: ...
        @overload  # type: ignore[no-overload-impl, override]
        def __get__(self, obj: ByMetric[Several], owner: Any = None) -> dict[Any, T]: ...
        @overload
        def __get__(self, obj: ByMetric[object], owner: Any = None) -> T: ...


class FittedPerMetric(Generic[T, Scoring]):
    """The same for an estimator, whose untyped base class would match either overload above."""

    if TYPE_CHECKING:

        def __set__(self, obj: object, value: object) -> None: ...
        @overload  # type: ignore[no-overload-impl]
        def __get__(self: "FittedPerMetric[T, Several]", obj: Any, owner: Any) -> dict[Any, T]: ...
        @overload
        def __get__(self, obj: Any, owner: Any) -> T: ...
