"""A digest of a job that changes whenever its fits could."""

import dis
import hashlib
import pickle
import sys
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import joblib
import numpy as np


def fingerprint(job: Any, seen: set[int] | None = None) -> str:
    digest = hashlib.sha256()
    _Digester(SimpleNamespace(write=digest.update), set() if seen is None else seen).dump(job)
    return digest.hexdigest()


def _release(module: str) -> str | None:
    return getattr(sys.modules.get(module.partition(".")[0]), "__version__", None)


class _Digester(pickle.Pickler):
    """Pickle names code by its import path alone, which survives an edit or an upgrade.

    So name released code by its version too, and the user's own code by its content.
    """

    def __init__(self, sink: Any, seen: set[int]) -> None:
        super().__init__(sink, protocol=4)
        self.seen = seen

    def persistent_id(self, obj: Any) -> Any:
        if isinstance(obj, str):
            # As bytes, equal strings pickle alike whether or not they are one object.
            return obj.encode(errors="backslashreplace") + b"."
        if isinstance(obj, np.ndarray) or hasattr(obj, "iloc"):
            return joblib.hash(obj, coerce_mmap=True)
        if isinstance(obj, set | frozenset):
            return sorted(map(repr, obj))
        if isinstance(obj, ModuleType):
            return [obj.__name__, _release(obj.__name__)]
        if isinstance(obj, CodeType):
            return [obj.co_code, obj.co_consts, obj.co_names]
        if isinstance(obj, type | FunctionType):
            module = obj.__module__ or ""
            name = [module, obj.__qualname__, _release(module)]
            if (
                name[2]
                or module.partition(".")[0] in sys.stdlib_module_names
                or id(obj) in self.seen
            ):
                return name
            self.seen.add(id(obj))
            return [name, [self._digest(part) for part in _content(obj)]]
        return None

    def _digest(self, part: Any) -> str:
        try:
            return fingerprint(part, self.seen)
        except (pickle.PicklingError, TypeError, AttributeError):  # a lock, a file, a descriptor
            return type(part).__name__


def _content(code: type | FunctionType) -> list[Any]:
    if isinstance(code, FunctionType):
        return _function_content(code)
    members = {k: getattr(m, "fget", getattr(m, "__func__", m)) for k, m in vars(code).items()}
    methods = [member for member in members.values() if isinstance(member, FunctionType)]
    # What an estimator's methods assign or append to is a log or a cache, not a setting.
    steps = [step for method in methods for step in dis.get_instructions(method)]
    assigned = {step.argval for step in steps if step.opname == "STORE_ATTR"}
    settings = [
        value
        for name, value in members.items()
        if not (name.startswith(("__", "_abc")) or name in assigned or callable(value))
    ]
    parts = [code.__bases__, *settings, *(p for m in methods for p in _function_content(m))]
    return [part for part in parts if not isinstance(part, list)]


def _function_content(function: FunctionType) -> list[Any]:
    code = function.__code__
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    used = [function.__globals__.get(name) for name in _names(code)]
    return [code, function.__defaults__, function.__kwdefaults__, *cells, *used]


def _names(code: CodeType) -> list[str]:
    nested = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    own = [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
    return [*own, *(name for inner in nested for name in _names(inner))]
