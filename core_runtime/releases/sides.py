"""One side of a comparison: a release, a candidate or a workspace's working packs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.assistant.reasoning.licences import licences
from core_runtime.errors import InputError, IntegrityError, PackError
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.case_files import case_files, check_mounts, lacking, load_cases
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.registry import Registry
from core_runtime.evaluation.reuse.conflict_cache import kept_conflicts
from core_runtime.evaluation.scorers import BUILT_IN_SCORERS, Scorer
from core_runtime.packs.canonical import stored_digest
from core_runtime.packs.conflict import Conflict
from core_runtime.packs.families import FAMILIES, KNOWLEDGE
from core_runtime.packs.loader import Pack, check_families, load_pack, scan_packs
from core_runtime.packs.pack_set import PackSet, check_default_mounts
from core_runtime.packs.seals import licensed
from core_runtime.plugins.sources import working_sources
from core_runtime.ratification.match_licence import match_licence
from core_runtime.release_format.release import RELEASE_FILE, Release, open_release, read_head
from core_runtime.releases.ledger import read_ledger
from core_runtime.releases.sharing.cache import release_folder
from core_runtime.statements.conflicts import recorded, still_open
from core_runtime.targets.target import Answer
from core_runtime.workspace.paths import MARKER, Workspace
from core_runtime.workspace.settings import Settings
from core_runtime.workspace.text_files import read_bytes

WORKING_PACKS = "the working packs"
_SHORTEST_PREFIX = 4


@dataclass(frozen=True)
class Side:
    """Working packs have no `digest`, because they need not be ratified.

    `plugins` gives the digest of each plug-in file.
    A side with `faults` answers nothing. `unread` names what it lacks because of them: `cases`, `settings`, `plug-ins`
    or a pack, as `family/id`.
    """

    label: str
    digest: str | None
    packs: PackSet
    settings: Settings
    cases: Mapping[str, Sequence[Case]]
    plugins: Mapping[str, str] = field(default_factory=dict)
    faults: tuple[InputError | PackError, ...] = ()
    unread: frozenset[str] = frozenset()

    def check(self) -> None:
        """Raise the faults, as one error."""
        if self.faults:
            raise InputError("\n".join(map(str, self.faults))) if self.faults[1:] else self.faults[0]

    @cached_property
    def context(self) -> EvalContext:
        self.check()
        return EvalContext(self.packs, self.settings, self.cases, Path(self.packs.where))

    @cached_property
    def conflicts(self) -> list[Conflict]:
        return recorded(self.packs.of(KNOWLEDGE))

    def written(self) -> dict[str, Case]:
        """The written cases, by `lane/id`."""
        return {f"{lane}/{case.id}": case for lane, cases in self.cases.items() for case in cases}

    def can_mount(self, config: RuntimeConfig) -> bool:
        return not lacking(self.packs, config)

    def ask(self, case: Case) -> Answer | None:
        """The answer, or None if the case mounts a pack that this side lacks."""
        return self.context.ask(case) if self.can_mount(case.config) else None


def working_side(workspace: Workspace, label: str = WORKING_PACKS) -> Side:
    """The files as they are, answering as they would once ratified. A mistake in one joins the side's `faults`."""
    faults: list[InputError | PackError] = []
    unread: set[str] = set()

    @contextmanager
    def reading(*parts: str) -> Iterator[None]:
        try:
            yield
        except (InputError, PackError) as error:
            faults.append(error)
            unread.update(parts)

    loaded: list[Pack] = []
    settings = Settings()
    cases: Mapping[str, Sequence[Case]] = {}
    plugins: Mapping[str, str] = {}
    with reading():
        check_families(workspace.packs)
    for family in FAMILIES.values():
        paths, strays = scan_packs(workspace.packs, family)
        faults += map(family.error, strays.values())
        for pack_id, path in paths.items():
            with reading(f"{family.name}/{pack_id}"):
                pack = load_pack(path, family)
                loaded.append(licensed(pack, licences(pack), match_licence(pack, workspace)))
    knowledge = [pack for pack in loaded if pack.family is KNOWLEDGE]
    found = tuple(still_open(kept_conflicts(workspace, knowledge, keep=False), knowledge))
    packs = PackSet((replace(pack, conflicts=found) for pack in loaded), str(workspace.packs))
    with reading("settings", "plug-ins"):
        settings = workspace.settings()
    with reading("cases"):
        cases = load_cases(workspace.cases)
    # A pack that could not be read is not missing, though these checks would say so.
    if not faults:
        with reading():
            check_default_mounts(workspace.root / MARKER, settings, packs)
            check_mounts(cases, packs)
    with reading("plug-ins"):
        plugins = working_sources(workspace, settings.plugins).digests
    return Side(label, None, packs, settings, cases, plugins, faults=tuple(faults), unread=frozenset(unread))


def scorers_for(workspace: Workspace, *sides: Side | None) -> Mapping[str, Scorer]:
    """The workspace's own scorers. Its plug-ins are imported only if a case of one of the sides needs them."""
    needed = any(case.expect.scorers for side in sides if side for case in side.written().values())
    return Registry.of(workspace).scorers if needed else BUILT_IN_SCORERS


def release_side(release: Release, name: str) -> Side:
    folder = release.folder / "cases"
    found = {file: stored_digest(read_bytes(path)) for file, path in case_files(folder).items()}
    if differing := sorted(found.items() ^ release.contents.cases.items()):
        raise IntegrityError(f"{folder / differing[0][0]}: is not as it was released. Restore it from a copy.")
    label = f"{name} ({release.candidate[:12]})"
    return Side(label, release.candidate, release.packs, release.settings, load_cases(folder), release.contents.plugins)


def live_side(workspace: Workspace) -> Side | None:
    head = read_head(workspace)
    return _stored(workspace, head.candidate, f"live release {head.number}") if head else None


def named_side(workspace: Workspace, name: str) -> Side:
    """A ledger number, else a digest prefix, else the folder of a release or of a workspace."""
    ledger = read_ledger(workspace)
    found = [entry for entry in ledger if str(entry.number) == name] or [
        entry for entry in ledger if len(name) >= _SHORTEST_PREFIX and entry.candidate.startswith(name.lower())
    ]
    if len({entry.candidate for entry in found}) > 1:
        raise InputError(f"More than one release has a digest that starts with '{name}'. Give more of it.")
    if found:
        return _stored(workspace, found[-1].candidate, f"release {found[-1].number}")
    if (Path(name) / RELEASE_FILE).is_file():
        return release_side(open_release(Path(name)), "release")
    if (Path(name) / MARKER).is_file():
        return working_side(Workspace.at(Path(name)), name)
    numbers = f"1 to {len(ledger)}" if ledger else "there is none yet"
    raise InputError(
        f"There is no release '{name}'. Give a ledger number ({numbers}), at least {_SHORTEST_PREFIX} digits of a "
        "release's digest, or the folder of a release or a workspace."
    )


def _stored(workspace: Workspace, digest: str, name: str) -> Side:
    return release_side(open_release(release_folder(workspace, digest), expected=digest), name)
