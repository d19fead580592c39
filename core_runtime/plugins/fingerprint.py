"""A digest of a check: its code, and the values that the code uses."""

import pickle
import uuid
from collections.abc import Collection, Iterator
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType

from core_runtime.packs.canonical import sha256


def fingerprint(value: object, modules: Collection[str] = ()) -> str:
    """Covers a function's code, defaults and closed-over values, and for functions of `modules` the globals it names.

    A value that cannot be described makes the digest unique, so that no result is reused on a guess.
    """
    return sha256(ascii(_Describer(modules).describe(value)).encode())


class _Describer:
    def __init__(self, modules: Collection[str]) -> None:
        self._modules = modules
        self._open: set[int] = set()

    def describe(self, value: object) -> object:
        if value is None or isinstance(value, str | bytes | int | float):
            return value
        if id(value) in self._open:
            return "(recursion)"
        self._open.add(id(value))
        try:
            return self._describe_object(value)
        finally:
            self._open.remove(id(value))

    def _describe_object(self, value: object) -> object:
        match value:
            case tuple() | list():
                return [self.describe(item) for item in value]
            case set() | frozenset():
                return sorted(ascii(self.describe(item)) for item in value)
            case dict():
                return self.describe(list(value.items()))
            case CodeType():
                return value.co_qualname, value.co_code, value.co_names, self.describe(value.co_consts)
            case FunctionType():
                return self.describe([value.__code__, value.__defaults__, value.__kwdefaults__, *self._used_by(value)])
            case MethodType():
                return self.describe([value.__func__, value.__self__])
            case partial():
                return self.describe([value.func, value.args, value.keywords])
            case ModuleType() | type():
                own = (value.__name__ if isinstance(value, ModuleType) else value.__module__) in self._modules
                members = {name: one for name, one in vars(value).items() if name[:2] != "__"} if own else None
                return value.__name__, self.describe(members)
            case property() | staticmethod() | classmethod():
                return type(value).__name__
            case _ if type(value).__module__ in self._modules and hasattr(value, "__dict__"):
                return self.describe([type(value), vars(value)])
        try:
            return pickle.dumps(value)
        except Exception:  # noqa: BLE001 - pickling raises whatever the object does
            return uuid.uuid4().hex

    def _used_by(self, function: FunctionType) -> Iterator[object]:
        for cell in function.__closure__ or ():
            try:
                yield cell.cell_contents
            except ValueError:
                yield "(unassigned)"
        if function.__module__ in self._modules:
            yield {
                name: function.__globals__[name] for name in _names(function.__code__) if name in function.__globals__
            }


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
