"""`@gate`, `@invariant` and `@scorer`. Each returns its function unchanged, so a team can test it by calling it."""

import inspect
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal, NamedTuple, TypeVar, overload

from core_runtime.errors import nearest
from core_runtime.packs.families import FAMILIES

F = TypeVar("F", bound=Callable[..., Any])
CheckKind = Literal["gate", "invariant", "scorer"]
_ARGUMENTS: dict[CheckKind, list[tuple[str, ...]]] = {
    "gate": [("pack",)],
    "invariant": [("case", "answer")],
    "scorer": [("case", "answer", "argument"), ("case", "answer")],
}


class Declaration(NamedTuple):
    """One use of a decorator. `scope` is a gate's family or an invariant's lane, and `takes` counts the arguments."""

    kind: CheckKind
    scope: str
    name: str
    function: Callable[..., Any]
    takes: int
    module: str
    place: str


_collected: ContextVar[list[Declaration] | None] = ContextVar("collected", default=None)


@contextmanager
def collecting() -> Iterator[list[Declaration]]:
    """Yield the list of the checks that the block declares. Outside such a block, the decorators record nothing."""
    found: list[Declaration] = []
    token = _collected.set(found)
    try:
        yield found
    finally:
        _collected.reset(token)


def gate(family: str, *, name: str | None = None) -> Callable[[F], F]:
    """Declare `function(pack)` as a gate of each pack of a family. None passes; a string is the reason for failing."""
    if not isinstance(family, str):
        raise TypeError('a gate needs its family. Write @gate(family="knowledge").')
    if family not in FAMILIES:
        raise ValueError(f"there is no family '{family}'. {nearest(family, FAMILIES)}")
    return _decorator("gate", family, name)


def invariant(lane: str, *, name: str | None = None) -> Callable[[F], F]:
    """Declare `function(case, answer)` as a check on every answer of a lane. It returns as a gate does."""
    if not isinstance(lane, str):
        raise TypeError('an invariant needs its lane. Write @invariant(lane="cognition").')
    return _decorator("invariant", lane, name)


@overload
def scorer(function: F, /) -> F: ...
@overload
def scorer(*, name: str | None = None) -> Callable[[F], F]: ...
def scorer(function: F | None = None, /, *, name: str | None = None) -> F | Callable[[F], F]:
    """Declare `function(case, answer, argument)`, for cases to name under `scorers`. It returns as a gate does."""
    declare: Callable[[F], F] = _decorator("scorer", "", name)
    return declare if function is None else declare(function)


def _decorator(kind: CheckKind, scope: str, given_name: str | None) -> Callable[[F], F]:
    def declare(function: F) -> F:
        name = given_name or getattr(function, "__name__", "")
        if not re.fullmatch(r"[A-Za-z0-9_]{1,100}", name):
            raise ValueError(f"{name!r} cannot name a {kind}. Pass name=..., in letters, digits and underscores.")
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError(f"{name} is async. Write a plain function, and call asyncio.run inside it.")
        takes = _argument_count(function, name, kind)
        if (found := _collected.get()) is not None:
            frame = sys._getframe()
            while frame.f_back and frame.f_code.co_name != "<module>":
                frame = frame.f_back
            place = f"{frame.f_code.co_filename}:{frame.f_lineno}"
            found.append(Declaration(kind, scope, name, function, takes, frame.f_globals["__name__"], place))
        return function

    return declare


def _argument_count(function: Callable[..., Any], name: str, kind: CheckKind) -> int:
    signature = inspect.signature(function)
    for arguments in _ARGUMENTS[kind]:
        try:
            signature.bind(*arguments)
        except TypeError:
            continue
        return len(arguments)
    raise TypeError(f"{name}{signature} cannot be called. Write it as {name}({', '.join(_ARGUMENTS[kind][0])}).")
