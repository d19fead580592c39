"""A Python function, plain or async."""

import asyncio
import importlib
import inspect
import re
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import asynccontextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import field_validator

from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.errors import InputError
from core_runtime.models.endpoint.retries import CallError
from core_runtime.targets.builtin import answer_of
from core_runtime.targets.outside.calls import Call, Caller
from core_runtime.targets.outside.settings import OutsideTarget, TargetSettings
from core_runtime.targets.target import Answer


class PythonSettings(TargetSettings):
    function: str

    @field_validator("function")
    @classmethod
    def _names_a_function(cls, function: str) -> str:
        if not re.fullmatch(r"[^\W\d][\w.]*:[^\W\d]\w*", function) or ".py:" in function:
            raise ValueError('write the module, a colon and the function, such as "my_bot:answer".')
        return function

    def own_file(self, root: Path) -> Path | None:
        """The module's source, if it lies in the workspace."""
        path = root.joinpath(*self.function.partition(":")[0].split("."))
        return next((one for one in (path.with_suffix(".py"), path / "__init__.py") if one.is_file()), None)

    def named_files(self, root: Path) -> Iterator[Path]:
        yield from super().named_files(root)
        yield from filter(None, [self.own_file(root)])

    @asynccontextmanager
    async def connect(self, target: OutsideTarget) -> AsyncIterator[Caller]:
        """What the function prints goes to standard error, since standard output may hold JSON."""

        async def caller(call: Call) -> Answer:
            if call.history and not wanted & {"messages", "conversation"}:
                raise CallError(
                    "the case has earlier turns, so the function needs a `messages` or `conversation` argument"
                )
            offered = {"system": call.system, "messages": call.messages(), "conversation": call.conversation}
            bound = partial(function, call.prompt, **{name: offered[name] for name in wanted})
            try:
                result = bound() if inspect.iscoroutinefunction(function) else await _in_a_thread(bound)
                return _reply(await result if inspect.isawaitable(result) else result)
            except CallError:
                raise
            except (Exception, SystemExit) as error:  # noqa: BLE001 - it is this case's error
                raise CallError(f"the function raised {type(error).__name__}: {error}") from None

        sys.path.insert(0, str(target.root))
        try:
            with redirect_stdout(sys.stderr):
                function = _function(self, target)
                wanted = {"system", "messages", "conversation"} & {*list(inspect.signature(function).parameters)[1:]}
                if (self.system or self.voices) and not wanted & {"system", "messages"}:
                    raise InputError(
                        f"[targets.{target.name}]: give the function a `system` argument, to take its voices."
                    )
                yield caller
        finally:
            sys.path.remove(str(target.root))


def _function(settings: PythonSettings, target: OutsideTarget) -> Callable[..., Any]:
    """A module of the workspace is compiled afresh, so that what runs is what the fingerprint covers."""
    module_name, _, name = settings.function.partition(":")
    try:
        if path := settings.own_file(target.root):
            module = sys.modules[module_name] = ModuleType(module_name)
            module.__file__, module.__package__ = str(path), module_name.rpartition(".")[0]
            if path.name == "__init__.py":
                module.__path__, module.__package__ = [str(path.parent)], module_name
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        else:
            module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - a module may raise anything
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"[targets.{target.name}]: {module_name} cannot be imported ({cause}). Mend it.") from None
    if not callable(function := getattr(module, name, None)):
        raise InputError(f"[targets.{target.name}]: {module_name} has no function '{name}'. Check its name.")
    return function  # type: ignore[no-any-return]


async def _in_a_thread(work: Callable[[], Any]) -> Any:
    """A call that never returns cannot be stopped, so its thread must not keep the process alive."""
    result: Future[Any] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:  # noqa: BLE001 - raised again where it is awaited
            result.set_exception(RuntimeError(repr(error)) if isinstance(error, StopIteration) else error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)


def _reply(result: object) -> Answer:
    if isinstance(result, ChatResponse):
        result = answer_of(result)
    elif isinstance(result, Mapping):
        result = Answer(**result)
    elif isinstance(result, str):
        result = Answer(result)
    if not isinstance(result, Answer) or not all(isinstance(text, str) for text in (result.text, *result.contexts)):
        raise CallError(f"the function returned {type(result).__name__}. Return text, or an Answer")
    if result.error:
        raise CallError(str(result.error))
    refused = None if result.refused is None else bool(result.refused)
    return Answer(result.text, result.verdict and str(result.verdict), refused, contexts=tuple(result.contexts))
