"""Results that share their draws, and the differences between them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from os import PathLike
from typing import Any, Self

import numpy as np

from .._arrays import storage
from .._arrays.differences import equivalent_tests, subtract
from .._arrays.record import Record
from .._engines.breakdown import by_subgroup
from .._views.displays import ForestDisplay
from .._views.page import Section, write_page
from .._views.tables import Block, Caption, Line, as_html, as_text
from .._views.wording import methods_paragraph, purpose, standing
from .result import BootstrapResult

# With more members than this, summaries show only the differences from the best.
_MOST_FOR_ALL_PAIRS = 4


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Models, or subgroups, that were scored on the same draws.

    It comes from :func:`compare_estimators`, :func:`compare_predictions` or
    :meth:`BootstrapResult.subgroups`.

    Attributes
    ----------
    results : dict
        A :class:`BootstrapResult` by name.
    adjust : bool
        Whether differences are adjusted, by max-t, for the number of pairs.

    Examples
    --------
    >>> from sklearn_bootci import compare_predictions
    >>> y = [0, 1] * 50
    >>> comparison = compare_predictions(
    ...     y, y_pred={"good": y, "poor": [0] * 100}, scoring="accuracy", random_state=0
    ... )
    >>> comparison.difference("good", "poor").estimate
    0.5
    >>> comparison.tied_with_best
    ['good']
    """

    results: Mapping[Any, BootstrapResult]
    adjust: bool = True
    _member: str = "model"
    _counts: Mapping[Any, Mapping[str, int | None]] = field(default_factory=dict)

    def difference(self, a: Any, b: Any) -> BootstrapResult:
        """Return ``a`` minus ``b``, with ``estimate``, ``ci``, ``p_value`` and ``require``."""
        for name in a, b:
            if name not in self.results:
                raise KeyError(f"No {self._member} {name!r}; there are {list(self.results)}.")
        first, second = self.results[a]._record, self.results[b]._record
        evidence = {
            metric: subtract(first.evidence[metric], second.evidence[metric], n_tests)
            for metric, n_tests in self._n_tests.items()
        }
        return replace(self._any, _record=Record(first.design, evidence), _archive=None)

    @property
    def best(self) -> Any:
        """The name with the greatest estimate; a dict by metric if there are several.

        For a plain function named ``..._loss``, ``..._error`` or ``..._deviance``, the least.
        """
        return self._by_metric({metric: self._best(metric) for metric in self._any.metrics})

    @property
    def tied_with_best(self) -> Any:
        """The names that cannot be told from the best, itself included."""
        return self._by_metric({metric: self._tied(metric) for metric in self._any.metrics})

    def summary(self) -> None:
        """Print the results and differences. ``str(comparison)`` is the same text."""
        print(self)

    def to_frame(self) -> Any:
        """Return a pandas frame with one row per name and metric."""
        import pandas as pd

        records = [
            record | dict(self._counts.get(name, {}))
            for name, result in self.results.items()
            for record in result._records(**{self._member: name})
        ]
        return pd.DataFrame(records).set_index([self._member, "metric"])

    def to_dict(self) -> dict[str, Any]:
        """Return strict JSON data that :meth:`from_dict` loads."""
        members = [
            {
                "name": name if isinstance(name, str | int | float) else str(name),
                "counts": self._counts.get(name),
                "result": result.to_dict(),
            }
            for name, result in self.results.items()
        ]
        fields = {"adjust": self.adjust, "member": self._member, "members": members}
        return {"format_version": storage.FORMAT_VERSION, **fields}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Load the output of :meth:`to_dict`."""
        storage.check_version(data)
        results = {m["name"]: BootstrapResult.from_dict(m["result"]) for m in data["members"]}
        counts = {m["name"]: m["counts"] for m in data["members"] if m["counts"]}
        return cls(results, data["adjust"], data["member"], counts)

    def plot_forest(self, metric: str | None = None, *, ax: Any = None) -> ForestDisplay:
        """Plot one metric, by default the first, for every name, on ``ax`` or a new figure."""
        return self._forest(metric or self._any.metrics[0]).plot(ax)

    def to_html(self, path: str | PathLike[str], *, title: str = "Model comparison") -> None:
        """Write a self-contained report to ``path``, headed by ``title``."""
        result = self._any
        methods = methods_paragraph(result._record, result.confidence_level, result.method)
        methods += " Differences are paired on shared draws, with t intervals by default."
        sections = [
            self._section("Results"),
            Section("Trouble with draws", self._notes()),
            Section("Methods", [methods]),
        ]
        write_page(path, title, sections, result.confidence_level)

    def __repr__(self) -> str:
        return as_text([*self._findings(), *self._notes()], self._any.confidence_level)

    def _repr_html_(self) -> str:
        return as_html([*self._findings(), *self._notes()], self._any.confidence_level)

    @property
    def _any(self) -> BootstrapResult:
        return next(iter(self.results.values()))

    def _by_metric(self, values: dict[str, Any]) -> Any:
        return values if self._any._is_multimetric else next(iter(values.values()))

    def _judged(self, metric: str) -> list[Any]:
        return [
            name for name, result in self.results.items() if not np.isnan(result[metric].estimate)
        ]

    @cached_property
    def _n_tests(self) -> dict[str, float]:
        n_tests = dict.fromkeys(self._any.metrics, 1.0)
        for metric in n_tests if self.adjust else ():
            # Sorting makes the simulation independent of the order of the names.
            members = [
                self.results[n][metric]._first for n in sorted(self._judged(metric), key=str)
            ]
            n_tests[metric] = equivalent_tests(members, self._any.confidence_level, pairs=True)
        return n_tests

    def _is_loss(self, metric: str) -> bool:
        return self._any[metric]._first.basis.is_loss

    def _best(self, metric: str) -> Any:
        pick = min if self._is_loss(metric) else max
        return pick(
            self._judged(metric), key=lambda n: self.results[n][metric].estimate, default=None
        )

    def _tied(self, metric: str) -> list[Any]:
        best = self._best(metric)
        bounds = {name: self.difference(best, name)[metric].ci for name in self._judged(metric)}
        return [name for name, (low, high) in bounds.items() if low <= 0 <= high]

    def _lines(self, metric: str) -> list[Line]:
        return [
            result[metric]._line(**{self._member: name})._replace(extras=self._counts.get(name, {}))
            for name, result in self.results.items()
        ]

    def _differences(self, metric: str) -> list[Line]:
        names, best = self._judged(metric), self._best(metric)
        pairs = list(combinations(names, 2))
        if len(names) > _MOST_FOR_ALL_PAIRS:
            pairs = [(best, name) for name in names if name != best]
        return [self.difference(a, b)[metric]._line(difference=f"{a} − {b}") for a, b in pairs]

    def _findings(self) -> list[Block]:
        result, of_models = self._any, self._member == "model"
        blocks: list[Block] = []
        for metric in result.metrics:
            blocks += [Caption(metric), self._lines(metric), self._differences(metric)]
            if of_models:
                best = self._best(metric)
                rivals = [name for name in self._tied(metric) if name != best]
                blocks.append(standing(best, rivals, self._is_loss(metric)))
        if of_models:
            blocks.append(purpose(result._record, result.confidence_level))
        if max(len(self._judged(metric)) for metric in result.metrics) > 2:
            adjusted = "adjusted (max-t)" if self.adjust else "not adjusted"
            blocks.append(f"Each metric's differences are {adjusted} for the number of pairs.")
        return [block for block in blocks if block]

    def _notes(self) -> list[str]:
        return [
            f"{n}: {note}" for n, result in self.results.items() for note in result._record.notes
        ]

    def _forest(self, metric: str) -> ForestDisplay:
        return ForestDisplay(self._lines(metric), self._any.confidence_level, metric)

    def _section(self, heading: str) -> Section:
        forests = [self._forest(metric) for metric in self._any.metrics if self._judged(metric)]
        return Section(heading, self._findings(), forests)


def of_subgroups(result: BootstrapResult, labels: Any, adjust: bool) -> Comparison:
    subgroups = by_subgroup(result._kept(), labels, result.metrics)
    results, counts = {}, {}
    for label, (evidence, n_rows, n_events) in subgroups.items():
        design = replace(result._record.design, data=f"{n_rows:,} rows of the subgroup")
        results[label] = replace(result, _record=Record(design, evidence), _archive=None)
        counts[label] = {"rows": n_rows} | ({} if n_events is None else {"events": n_events})
    return Comparison(results, adjust, "subgroup", counts)
