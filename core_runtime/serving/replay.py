"""Reruns a journal on the releases that served it, and compares what comes out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial

from core_runtime.assistant.english.terms import counted
from core_runtime.assistant.expression.precedence import Arm
from core_runtime.errors import CoreError, IntegrityError
from core_runtime.release_format.library_digest import running_library
from core_runtime.release_format.release import open_release
from core_runtime.releases.sharing.cache import release_folder
from core_runtime.serving.follower import mounts_of
from core_runtime.serving.journal import JournalReader
from core_runtime.serving.mounts import Mounts
from core_runtime.serving.rerun import Obstacle, Rerun, explained
from core_runtime.serving.turn_event import MISSING_EVIDENCE
from core_runtime.workspace.paths import Workspace

_OPEN_RELEASES = 3


@dataclass(frozen=True, slots=True)
class ReplayedTurn:
    trace_hash: str
    surface: str


@dataclass(frozen=True, slots=True)
class Mismatch:
    line: int
    release: str
    prompt: str
    served: ReplayedTurn
    replayed: ReplayedTurn


@dataclass(slots=True)
class Replay:
    """The result of replaying a journal.

    Each turn is counted once: in `matched`, in `mismatches`, in `obstacles` if the journal lacks what is needed to
    rerun it, or in `unmountable`, by error message, if its release or packs cannot be opened.
    """

    reading: JournalReader
    obstacles: Counter[Obstacle]
    turns: int = 0
    matched: int = 0
    mismatches: list[Mismatch] = field(default_factory=list)
    unmountable: Counter[str] = field(default_factory=Counter)
    other_libraries: Counter[str] = field(default_factory=Counter)
    missing_evidence: int = 0
    ranked_by_encoder: int = 0

    @property
    def faults(self) -> list[str]:
        unmountable = (f"{counted(n, 'turn')} cannot be replayed: {why}" for why, n in self.unmountable.items())
        return [*self.reading.damaged, *unmountable]

    @property
    def failed(self) -> bool:
        return bool(self.mismatches or self.faults)

    @property
    def passed(self) -> bool:
        """A replay that compared nothing has not passed."""
        return self.matched > 0 and not self.failed

    def notices(self) -> Iterator[str]:
        yield from self.reading.torn
        yield from explained(self.obstacles)
        for library, count in self.other_libraries.items():
            yield (
                f"Library {library[:12]} served {counted(count, 'turn')}, and this is library "
                f"{running_library()[:12]}. A difference may come from the code: install that version to rule it out."
            )
        if self.ranked_by_encoder:
            yield (
                f"An encoder ranked {counted(self.ranked_by_encoder, 'mismatched turn')}. Its arithmetic can differ "
                "between processors and ONNX Runtime versions: replay on the serving machine to rule that out."
            )
        if self.missing_evidence:
            yield f"{MISSING_EVIDENCE}: no pipeline record for {counted(self.missing_evidence, 'turn')}."
        if not (self.turns or self.reading.damaged):
            yield f"{self.reading.path} holds no turn. Ask `core serve` something first."


def replay(workspace: Workspace, reading: JournalReader) -> Replay:
    """Rerun each journalled turn on the release that served it, and compare hash and text. It writes nothing."""
    rerun = Rerun()
    found = Replay(reading, rerun.obstacles)
    opened = lru_cache(_OPEN_RELEASES)(partial(_open, workspace))
    for line, event in reading.events():
        found.turns += 1
        found.missing_evidence += event.pipeline_status == MISSING_EVIDENCE
        if event.library != running_library():
            found.other_libraries[event.library] += 1
        if not (said := rerun.content_of(event)):
            continue
        try:
            mount = opened(event.release).mount(event.mount)
        except CoreError as error:
            found.unmountable[str(error)] += 1
            continue
        response = rerun.take(event, said, mount)
        served = ReplayedTurn(event.trace_hash, said.surface)
        if served == (replayed := ReplayedTurn(response.trace_hash, response.surface)):
            found.matched += 1
            continue
        found.mismatches.append(Mismatch(line, event.release, said.prompt, served, replayed))
        was_ranked = Arm.MATCH in (event.arm, response.arm) or bool(response.offers or said.offer_ids)
        found.ranked_by_encoder += was_ranked and mount.knowledge.has_encoder()
    return found


def _open(workspace: Workspace, digest: str) -> Mounts:
    folder = release_folder(workspace, digest)
    if not folder.is_dir():
        raise IntegrityError(f"release {digest[:12]} is not in {workspace.releases}. Restore its folder from a copy.")
    return mounts_of(open_release(folder, expected=digest))
