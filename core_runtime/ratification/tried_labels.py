"""The record of which version of a pack each label was first tried on, and how each later version fared on it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import Field

from core_runtime.packs.canonical import encode
from core_runtime.ratification.thresholds import THRESHOLDS, Cut, Round, Trial, cuts, is_convincing
from core_runtime.workspace import atomic
from core_runtime.workspace.json_files import read_json_lines
from core_runtime.workspace.validation import Model, validate


class TriedVersion(Model):
    """`fresh` has the labels first tried on this version, by digest. `retried` is how it fared on the rest."""

    version: str
    retried: list[Cut] = Field(min_length=len(THRESHOLDS), max_length=len(THRESHOLDS))
    fresh: dict[str, Trial]


def try_labels(
    record: Sequence[TriedVersion], version: str, trials: Mapping[str, Trial], max_wrong: float
) -> tuple[list[TriedVersion], list[Cut]]:
    """The record once a version has been tried on these labels, and how it fares on them at each threshold.

    A label that is corrected counts as corrected while the pack is as it was. One that is deleted stays in the record.
    """
    kept, first = [], dict[str, Trial]()
    for one in _unless_undone(record, version):
        # A merge in git may list a label twice.
        own = {name: trial for name, trial in one.fresh.items() if name not in first}
        own |= {name: trials[name] for name in own if name in trials and one.version == version}
        kept.append(one.model_copy(update={"fresh": own}))
        first |= own
    fresh = {name: trial for name, trial in trials.items() if name not in first}
    # Labels that replace others begin a round of their own.
    if kept and kept[-1].version == version and (not fresh or kept[-1].fresh.keys() <= trials.keys()):
        fresh |= kept.pop().fresh
    thresholds = _no_looser(trials, first | fresh, fresh, max_wrong)
    retried = cuts((trial for name, trial in trials.items() if name not in fresh), thresholds)
    latest = TriedVersion.model_construct(version=version, retried=retried, fresh=fresh)
    return [*kept, latest], cuts(trials.values(), thresholds)


def _unless_undone(record: Sequence[TriedVersion], version: str) -> Sequence[TriedVersion]:
    """Going back to an earlier version takes back the edits since, if no label was first tried on them."""
    for at in reversed(range(len(record))):
        if record[at].version == version:
            return record[: at + 1]
        if record[at].fresh:
            break
    return record


def _no_looser(
    trials: Mapping[str, Trial], first: Mapping[str, Trial], fresh: Mapping[str, Trial], max_wrong: float
) -> list[int]:
    """The thresholds, each raised until it lets through no more labels than it did when they were first tried.

    So an edit that makes every match look surer serves no more, until new labels bear it out.
    """
    ordered = [*sorted((trial.confidence for trial in trials.values()), reverse=True), 0]
    return [
        own.threshold if is_convincing(own, max_wrong) else max(own.threshold, ordered[earned.matched])
        for own, earned in zip(cuts(fresh.values()), cuts(first[name] for name in trials), strict=True)
    ]


def rounds_of(record: Sequence[TriedVersion]) -> list[Round]:
    return [Round(one.retried, cuts(one.fresh.values()) if one.fresh else None) for one in record]


def read_record(path: Path) -> list[TriedVersion]:
    return [validate(TriedVersion, line) for line in read_json_lines(path)] if path.exists() else []


def write_record(path: Path, record: Sequence[TriedVersion]) -> None:
    atomic.write_file(path, b"".join(encode(one.model_dump(mode="json")) + b"\n" for one in record))
