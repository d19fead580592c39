"""A digest of a check: its code, and the values that the code uses."""

import pickle
import uuid
from collections.abc import Collection, Iterator
from functools import partial
from types import CodeType, FunctionType, GetSetDescriptorType, MemberDescriptorType, MethodType, ModuleType

from core_runtime.packs.canonical import sha256


def fingerprint(value: object, modules: Collection[str] = ()) -> str:
    """Covers a function's code, defaults and closed-over values, and all that the classes and `modules` named hold.

    A value that cannot be described makes the digest unique, so that no result is reused on a guess.
    """
    return sha256(ascii(_Describer(modules).describe(value)).encode())


class _Describer:
    def __init__(self, modules: Collection[str]) -> None:
        self._modules = modules
        # Each object is kept with its number, so that its id cannot pass to another.
        self._seen: dict[int, tuple[int, object]] = {}

    def describe(self, value: object) -> object:
        match value:
            case None | str() | bytes() | int() | float():
                return value
            case tuple():
                return [self.describe(item) for item in value]
            case set() | frozenset():
                return sorted(fingerprint(item, self._modules) for item in value)
            case CodeType():
                return value.co_qualname, value.co_code, value.co_names, self.describe(value.co_consts)
        if id(value) in self._seen:
            return "seen", self._seen[id(value)][0]
        self._seen[id(value)] = len(self._seen), value
        return type(value).__name__, self.describe(tuple(self._parts(value)))

    def _parts(self, value: object) -> Iterator[object]:
        match value:
            case list():
                yield from value
            case dict():
                yield from value.items()
            case FunctionType():
                yield from (value.__code__, value.__defaults__, value.__kwdefaults__, *_closed_over(value))
            case MethodType():
                yield from (value.__func__, value.__self__)
            case partial():
                yield from (value.func, value.args, value.keywords)
            case property():
                yield value.fget
            case ModuleType():
                yield from (value.__name__, *(_members(value) if value.__name__ in self._modules else ()))
            case type():
                own = value.__module__ in self._modules
                yield from (value.__qualname__, *((value.__bases__, *_members(value)) if own else ()))
            case GetSetDescriptorType() | MemberDescriptorType():
                yield value.__name__
            case _ if callable(wrapped := getattr(value, "__wrapped__", None)):
                yield wrapped
            case _ if type(value).__module__ in self._modules and hasattr(value, "__dict__"):
                yield from (type(value), vars(value))
            case _:
                yield _pickled(value)


def _members(holder: object) -> Iterator[tuple[str, object]]:
    return ((name, one) for name, one in vars(holder).items() if name[:2] != "__" or isinstance(one, FunctionType))


def _closed_over(function: FunctionType) -> Iterator[object]:
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:
            yield "(unassigned)"


def _pickled(value: object) -> bytes:
    try:
        return pickle.dumps(value)
    except Exception:  # noqa: BLE001 - pickling raises whatever the object does
        return uuid.uuid4().bytes
