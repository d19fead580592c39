"""How a journal's conversations would change from one side of a diff to the other."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

from core_runtime.assistant.english.terms import counted
from core_runtime.errors import InputError
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.scorers import Scorer
from core_runtime.releases.diff.compare import ChangedAnswer, Diff, changed_answer, edits, group_of
from core_runtime.releases.diff.questions import NO_GOLD
from core_runtime.releases.sides import Side
from core_runtime.serving.journal import JournalReader
from core_runtime.serving.mounts import Mounts
from core_runtime.serving.rerun import Rerun, explained
from core_runtime.serving.turn_event import Content, TurnEvent
from core_runtime.targets.builtin import answer_of
from core_runtime.targets.target import Answer


@dataclass(frozen=True, slots=True)
class Traffic:
    """`diff` lists a change once, however many turns have it. `turns` includes those that could not be asked."""

    diff: Diff
    turns: int
    notices: list[str]


class _Asker:
    """One side's memory of every conversation."""

    def __init__(self, side: Side) -> None:
        self._side, self._mounts = side, Mounts(side.packs, side.settings)
        self.rerun = Rerun()

    def take(self, event: TurnEvent, said: Content) -> Answer | None:
        """None if the turn mounts a pack that this side lacks. It is still taken, for the turns that follow it."""
        if self._side.can_mount(event.mount.config()):
            return answer_of(self.rerun.take(event, said, self._mounts.mount(event.mount)))
        self.rerun.take(event, said, self._mounts.mount())
        return None


def compare_traffic(reading: JournalReader, before: Side, after: Side, scorers: Mapping[str, Scorer]) -> Traffic:
    """Both sides are asked, so a turn that an earlier release served shows only what this edit does to it."""
    old, new = _Asker(before), _Asker(after)
    changes: dict[Hashable, tuple[str, ChangedAnswer, list[int]]] = {}
    asked = 0
    for line, event in reading.events():
        if not (said := old.rerun.content_of(event)):
            continue
        asked += 1
        was, now = old.take(event, said), new.take(event, said)
        if group := group_of(was, now, newly_wrong=False):
            case = Case("", said.prompt, NO_GOLD, config=event.mount.config())
            # A register's markers vary from turn to turn, which makes no other change of it.
            replies = (one and (one.trace_hash, one.raw.pre_decoration_surface) for one in (was, now))
            alike = (case.prompt, case.config, *replies)
            if alike not in changes:
                changes[alike] = (group, changed_answer(case, was, now, ""), [])
            changes[alike][2].append(line)
    notices = [*reading.torn, *explained(old.rerun.obstacles)]
    if not asked:
        reasons = [*notices, *reading.damaged[:3]] or ["Ask `core serve --include-content` something first."]
        raise InputError("\n".join((f"{reading.path} holds no turn that can be asked again.", *reasons)))
    diff = replace(edits(before, after, scorers), asked=asked)
    for group, answer, lines in sorted(changes.values(), key=lambda change: -len(change[2])):
        where = f"line {lines[0]}" + f" and {counted(len(lines) - 1, 'other turn')}" * (len(lines) > 1)
        diff.answers[group].append(replace(answer, case=where, origin="journal", times=len(lines)))
    return Traffic(diff, asked + old.rerun.obstacles.total(), notices)
