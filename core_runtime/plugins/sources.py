"""Finds the files of a workspace's plug-ins, without running any of them."""

import ast
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from core_runtime import limits
from core_runtime.errors import InputError, IntegrityError, nearest
from core_runtime.packs.canonical import stored_digest
from core_runtime.release_format.release import PLUGINS_FOLDER, Release, file_faults_in
from core_runtime.workspace.file_manager_files import is_file_manager_file
from core_runtime.workspace.paths import MARKER, Workspace
from core_runtime.workspace.settings import PluginSettings, setting_place
from core_runtime.workspace.text_files import read_bytes

_NEVER_A_PLUGIN = frozenset({*sys.stdlib_module_names, "core_runtime", "core_pipelines"})


@dataclass(frozen=True, slots=True)
class PluginSources:
    """`files` holds each file's bytes under the path that it is imported by, and `paths` where it was read."""

    modules: tuple[str, ...] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)
    paths: Mapping[str, Path] = field(default_factory=dict)

    @property
    def digests(self) -> dict[str, str]:
        return {name: stored_digest(content) for name, content in self.files.items()}


def working_sources(workspace: Workspace, settings: PluginSettings) -> PluginSources:
    """The named modules with their whole packages, whatever they import from the workspace, and the named files."""
    root, paths = workspace.root, dict[str, Path]()
    for name in settings.files:
        if not (root / name).exists():
            raise _setting_error(workspace, "files", f"there is no file '{name}' in {root}. Correct the path.")
        paths |= _files_at(root / name, root)
    pending = [(module.partition(".")[0], module) for module in settings.modules]
    seen, size = set[str](), 0
    files: dict[str, bytes] = {}
    for top, module in pending:
        if top not in seen:
            seen.add(top)
            found = _top_level(top, root, named=bool(module))
            paths |= found
            for path in found.values():
                pending += [(name, "") for name in _imports(path)] if path.suffix == ".py" else []
        stem = module.replace(".", "/")
        if module and not any(name == f"{stem}.py" or name.startswith(f"{stem}/") for name in paths):
            raise _setting_error(workspace, "modules", _missing(module, root))
    for name, path in sorted(paths.items()):
        files[name] = read_bytes(path)
        if (size := size + len(files[name])) > limits.PLUGIN_BYTES:
            cause = f"with {path}, the plug-ins pass the limit of {limits.PLUGIN_BYTES >> 20} MB."
            raise _setting_error(workspace, "modules", f"{cause} Put the checks in a small module of their own.")
    return PluginSources(settings.modules, files, paths)


def released_sources(release: Release) -> PluginSources:
    """The copy that a candidate or a release holds, checked against its digests."""
    listed = release.contents.plugins
    if faults := list(file_faults_in(release.folder / PLUGINS_FOLDER, listed)):
        raise IntegrityError("\n".join(faults))
    paths = {name: release.folder / PLUGINS_FOLDER / name for name in listed}
    return PluginSources(release.settings.plugins.modules, {name: read_bytes(paths[name]) for name in paths}, paths)


def _top_level(name: str, root: Path, *, named: bool) -> dict[str, Path]:
    """The files of a top-level module or package. An installed one counts only if `core.toml` names it."""
    if name in _NEVER_A_PLUGIN:
        return {}
    if (root / name / "__init__.py").is_file():
        return _files_at(root / name, root)
    if (root / f"{name}.py").is_file():
        return _files_at(root / f"{name}.py", root)
    if installed := _installed(name):
        return {key: path for one in installed if named for key, path in _files_at(one, one.parent).items()}
    return _files_at(root / name, root) if any((root / name).rglob("[!.]*.py")) else {}


def _installed(name: str) -> list[Path]:
    for finder in sys.meta_path:
        if type(finder).__module__.startswith(__package__):
            continue
        if spec := finder.find_spec(name, None):
            return list(map(Path, spec.submodule_search_locations or filter(None, [spec.origin])))
    return []


def _files_at(path: Path, root: Path) -> dict[str, Path]:
    found = {one.relative_to(root): one for one in (path.rglob("*") if path.is_dir() else [path]) if one.is_file()}
    return {
        name.as_posix(): one
        for name, one in found.items()
        if one == path
        or not (
            any(part.startswith((".", "#")) or part.endswith(("__pycache__", "~")) for part in name.parts)
            or is_file_manager_file(one)
        )
    }


def _imports(path: Path) -> Iterator[str]:
    """The top-level names that a file imports, inside its functions too."""
    try:
        tree = ast.parse(read_bytes(path))
    except (SyntaxError, ValueError):
        return  # Importing the file reports this, with its line.
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _missing(module: str, root: Path) -> str:
    if module.partition(".")[0] in _NEVER_A_PLUGIN:
        return f"'{module}' is the name of a module of Python or of CORE. Rename the plug-in."
    beside = [path.stem for path in root.glob("[!.]*.py")]
    advice = nearest(module, beside) if beside else f"Put {module.replace('.', '/')}.py there, or install it."
    return f"there is no module '{module}' in {root} or among the installed packages. {advice}"


def _setting_error(workspace: Workspace, key: str, message: str) -> InputError:
    return InputError(f"{setting_place(workspace.root / MARKER, ('plugins', key))}: {message}")
