"""Runs plug-in modules from the bytes that the candidate covers, and calls the checks that they declare."""

import importlib
import inspect
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib.abc import SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType

from core_runtime.errors import InputError, raise_if_interrupted
from core_runtime.plugins.decorators import Declaration, collecting
from core_runtime.plugins.sources import PluginSources


class CheckCrashError(Exception):
    """A plug-in's check raised, or returned something that is neither a pass nor a reason."""


def crash_reason(error: Exception) -> str:
    """What a gate, an invariant or a scorer that raised fails with. An error that came of Ctrl-C is raised as that."""
    raise_if_interrupted(error)
    return str(error) if isinstance(error, CheckCrashError) else f"the check raised {type(error).__name__}: {error}"


@dataclass(frozen=True, slots=True)
class PluginCheck:
    declared: Declaration
    paths: Mapping[str, Path]

    @property
    def description(self) -> str:
        described = " ".join((inspect.getdoc(self.declared.function) or "").split())
        return described or f"A {self.declared.kind} from the plug-in {self.declared.module}."

    def reasons(self, *arguments: object) -> list[str]:
        """Why the check fails. Empty if it passes. What it prints goes to standard error, to keep `--json` whole."""
        try:
            with redirect_stdout(sys.stderr):
                result = self.declared.function(*arguments[: self.declared.takes])
                results = list(_each_result(result))
        except (Exception, SystemExit) as error:
            place = _raised_at(error, self.paths)
            where = f" at {place[0]}:{place[1]}" if place else ""
            raise CheckCrashError(f"the check raised {type(error).__name__}{where}: {error}") from error
        for one in results:
            if one is not None and not (isinstance(one, str) and one.strip()):
                raise CheckCrashError(
                    f"the check returned {one!r:.60}. Return None to pass, or the reason for failing."
                )
        return [str(one).encode(errors="replace").decode() for one in results if one is not None]


def _each_result(result: object) -> Iterator[object]:
    """What a generator yields and then returns, the items of a list, or else the one value."""
    if inspect.isgenerator(result):
        result = yield from result
    yield from result if isinstance(result, list | tuple) else [result]


class _Finder(SourceLoader):
    """Imports from memory. A file edited in mid-run is not read, and no stale bytecode can stand in for an edit."""

    def __init__(self, sources: PluginSources) -> None:
        self.sources = sources
        self.checks: tuple[PluginCheck, ...] | None = None
        self._content = {str(sources.paths[name]): content for name, content in sources.files.items()}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if filename := self.get_filename(name):
            return spec_from_file_location(name, filename, loader=self)
        folder = name.replace(".", "/") + "/"
        inside = next((one for one in self.sources.files if one.startswith(folder) and one.endswith(".py")), None)
        if inside is None:
            return None
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [
            str(self.sources.paths[inside].parents[inside.removeprefix(folder).count("/")])
        ]
        return spec

    def get_filename(self, name: str) -> str:
        stem, paths = name.replace(".", "/"), self.sources.paths
        return str(paths.get(f"{stem}/__init__.py") or paths.get(f"{stem}.py") or "")

    def get_data(self, path: str) -> bytes:
        return self._content[path] if path in self._content else Path(path).read_bytes()

    def module_names(self) -> set[str]:
        """The imported modules that come from these sources, or that they would replace."""
        tops = {name.partition("/")[0].removesuffix(".py") for name in self.sources.files if name.endswith(".py")}
        return {name for name in list(sys.modules) if name.partition(".")[0] in tops}


_lock = threading.RLock()
_declaring_modules: set[str] = set()


def load_checks(sources: PluginSources, *, again: bool = False) -> tuple[PluginCheck, ...]:
    """The checks that the sources declare. Those loaded last are kept, unless they are asked for `again`.

    Module names belong to the whole process, so loading one set of sources unloads the set before it.
    """
    if not sources.modules:
        return ()
    with _lock:
        earlier = [finder for finder in sys.meta_path if isinstance(finder, _Finder)]
        if earlier and not again and earlier[0].sources == sources and earlier[0].checks is not None:
            return earlier[0].checks
        finder = _Finder(sources)
        # A module that is imported already would not run its decorators again.
        for name in _declaring_modules.union(*(one.module_names() for one in (finder, *earlier))):
            sys.modules.pop(name, None)
        sys.meta_path[:] = [finder, *(one for one in sys.meta_path if one not in earlier)]
        finder.checks = tuple(PluginCheck(one, sources.paths) for one in _import_all(sources))
        return finder.checks


def _import_all(sources: PluginSources) -> list[Declaration]:
    declaring = set()
    with collecting() as declared, redirect_stdout(sys.stderr):
        try:
            for module in sources.modules:
                before = len(declared)
                importlib.import_module(module)
                declaring |= {module} if declared[before:] else set()
        except (Exception, SystemExit) as error:
            raise_if_interrupted(error)
            raise InputError(_import_failure(module, error, sources)) from error
        finally:
            _declaring_modules.update({one.module for one in declared} - {"__main__"})
    for module in sources.modules:
        if module not in declaring and not any(one.module == module for one in declared):
            raise InputError(
                f"The plug-in '{module}' declares no check. Put @gate, @invariant or @scorer from core_runtime.extend "
                "on a function in it, or change its name under [plugins] in core.toml."
            )
    return declared


def _import_failure(module: str, error: BaseException, sources: PluginSources) -> str:
    if isinstance(error, SyntaxError) and error.filename:
        place, cause = f"{error.filename}:{error.lineno}", error.msg
    else:
        found = _raised_at(error, sources.paths)
        place, cause = (
            f"{sources.paths[found[0]]}:{found[1]}" if found else _Finder(sources).get_filename(module),
            str(error),
        )
    advice = "Mend it, or take the module out of [plugins] in core.toml."
    return f"{place}: the plug-in '{module}' cannot be imported. {type(error).__name__}: {cause}\n{advice}"


def _raised_at(error: BaseException, paths: Mapping[str, Path]) -> tuple[str, int | None] | None:
    """The last plug-in file and line in a traceback. The name is relative, because mastery reports are committed."""
    names = {str(path): name for name, path in paths.items()}
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in names]
    return (names[frames[-1].filename], frames[-1].lineno) if frames else None
