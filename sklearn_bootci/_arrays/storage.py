"""Records as strict JSON data, and back."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from .kernels.base import Range
from .record import Basis, Design, Evidence, Record, Selection

FORMAT_VERSION = 1


def plain(value: Any) -> Any:
    """Turn numbers into Python's own, and NaN or infinity into None."""
    if isinstance(value, np.ndarray):
        return np.where(np.isfinite(value), value, None).tolist()  # type: ignore[call-overload]
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not np.isfinite(value) else value


def dump(record: Record) -> dict[str, Any]:
    evidence = {
        name: {**vars(item), "basis": item.basis._asdict()}
        for name, item in record.evidence.items()
    }
    fields = {**asdict(record.design), "notes": record.notes, "evidence": evidence}
    fields["selection"] = record.selection and record.selection._asdict()
    # JSON tools may reorder an object's keys, so the order of the metrics is a list.
    return plain({"format_version": FORMAT_VERSION, **fields, "order": list(evidence)})


def check_version(data: Any) -> None:
    found = data.get("format_version") if isinstance(data, Mapping) else None
    if found != FORMAT_VERSION:
        raise ValueError(
            f"Expected the output of to_dict() with format_version {FORMAT_VERSION}; found "
            f"{found!r}. A higher version needs a newer sklearn_bootci."
        )


def load(data: Mapping[str, Any]) -> Record:
    check_version(data)
    design = Design(**{name: data[name] for name in Design.__dataclass_fields__})
    evidence = {name: _load_evidence(data["evidence"][name]) for name in data["order"]}
    selection = data["selection"]
    if selection is not None:
        selection = Selection(**selection | {"win_rates": tuple(selection["win_rates"])})
    return Record(design, evidence, tuple(data["notes"]), selection)


def _load_evidence(data: Mapping[str, Any]) -> Evidence:
    low, high = data["basis"]["limits"]
    limits = Range(-np.inf if low is None else low, np.inf if high is None else high)
    fields: dict[str, Any] = {
        name: np.array(value, dtype=float) if isinstance(value, list) else value
        for name, value in data.items()
    }
    fields["estimate"] = np.nan if data["estimate"] is None else data["estimate"]
    fields["basis"] = Basis(**{**data["basis"], "limits": limits})
    return Evidence(**fields)
