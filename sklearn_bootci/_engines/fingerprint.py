"""A digest of a job that changes whenever its fits could."""

import hashlib
import pickle
import sys
from numbers import Number
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import joblib
import numpy as np

_CONSTANTS = (str, Number, tuple, np.ndarray, type, FunctionType, ModuleType)


def fingerprint(job: Any) -> str:
    digest = hashlib.sha256()
    _Digester(SimpleNamespace(write=digest.update)).dump(job)
    return digest.hexdigest()


def _release(module: str) -> str | None:
    return getattr(sys.modules.get(module.partition(".")[0]), "__version__", None)


class _Digester(pickle.Pickler):
    """Pickle names code by its import path alone, which survives an edit or an upgrade.

    So name released code by its version too, and the user's own code by its content.
    """

    def __init__(self, sink: Any) -> None:
        super().__init__(sink, protocol=4)
        self.seen: set[int] = set()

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
            return [name, _content(obj)]
        return None


def _content(code: type | FunctionType) -> list[Any]:
    if isinstance(code, FunctionType):
        return _function_content(code, (*_CONSTANTS, list, dict, set))
    # An estimator keeps its settings in parameters; a list that it uses is a log or a cache.
    members = [getattr(m, "fget", getattr(m, "__func__", m)) for m in vars(code).values()]
    methods = [_function_content(m, _CONSTANTS) for m in members if isinstance(m, FunctionType)]
    return [code.__bases__, methods]


def _function_content(function: FunctionType, kinds: tuple[type, ...]) -> list[Any]:
    code = function.__code__
    used = [cell.cell_contents for cell in function.__closure__ or ()]
    used += [function.__globals__.get(name) for name in _names(code)]
    inputs = [value for value in used if isinstance(value, kinds) or hasattr(value, "iloc")]
    return [code, function.__defaults__, function.__kwdefaults__, inputs]


def _names(code: CodeType) -> list[str]:
    nested = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return [*code.co_names, *(name for inner in nested for name in _names(inner))]
