"""Earns a pack its licence to answer with the closest match, from its labels and the record of their trials."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from core_runtime.assistant.conversation.offers import may_be_matched
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.labels import LABELS, Label, answers, labels_of
from core_runtime.assistant.knowledge.linker import PASSAGES, VECTORS
from core_runtime.assistant.knowledge.passage_index import question_key
from core_runtime.errors import EncoderError, InputError, PackError
from core_runtime.packs.canonical import digest, sha256
from core_runtime.packs.loader import Pack
from core_runtime.packs.seals import RANKING, MatchLicence, load_sealed
from core_runtime.ratification.probes import baseline
from core_runtime.ratification.thresholds import THRESHOLDS, Trial, choose, labels_needed
from core_runtime.ratification.tried_labels import TriedVersion, read_record, rounds_of, try_labels, write_record
from core_runtime.workspace.paths import Workspace

_DIGITS = 16


class PlayedLabel(NamedTuple):
    """`best` is the id, within the pack, of the closest row."""

    label: Label
    best: str | None
    trial: Trial


def match_licence(pack: Pack, workspace: Workspace | None = None, *, record: bool = False) -> MatchLicence | None:
    """None for a pack with neither passages nor labels. Raises `EncoderError` if its pinned model is amiss.

    With no workspace, the labels are taken to be untried.
    """
    if getattr(pack.model, "encoder", None):
        from core_runtime.assistant.matching.encoder import check_encoder

        check_encoder(pack.model.encoder)
    if PASSAGES not in pack.content and LABELS not in pack.content:
        return None
    return licence_in(workspace, pack, record=record) if workspace else licence_from(pack, ())[0]


def licence_in(workspace: Workspace, pack: Pack, *, record: bool) -> MatchLicence:
    """With `record`, the workspace keeps that the labels were tried on this version of the pack."""
    path = workspace.tried / f"{pack.id}.jsonl"
    before = read_record(path)
    licence, after = licence_from(pack, before or _tried_by_the_seal(workspace, pack))
    # The Label page holds no lock, so it gives way to a run that has written meanwhile.
    if record and any(one.fresh for one in after) and read_record(path) == before:
        write_record(path, after)
    return licence


def _tried_by_the_seal(workspace: Workspace, pack: Pack) -> list[TriedVersion]:
    """Where there is no record, the labels of the pack's seal have still been tried."""
    folder = workspace.ratified / pack.family.name / pack.id
    if not (folder / LABELS).exists():
        return []
    try:
        sealed, report = load_sealed(folder, pack.family)
    except PackError:
        return []  # A damaged seal vouches for nothing, and ratifying replaces it.
    if report.match_licence and report.match_licence.tried_before:
        raise InputError(
            f"{workspace.tried / pack.id}.jsonl is missing. It records which labels were tried before {pack.id} was "
            "edited. Restore it from git, or commit it in the clone that last ratified the pack."
        )
    try:
        return licence_from(sealed, ())[1]
    except EncoderError:
        # The pack has moved on from a model that is gone, so nothing shows what these labels won.
        return try_labels((), _version(sealed), _named_trials(sealed, ()), sealed.model.max_wrong)[0]


def licence_from(pack: Pack, record: Sequence[TriedVersion]) -> tuple[MatchLicence, list[TriedVersion]]:
    """The licence, and the record with this trial in it."""
    played, version, max_wrong = list(label_trials(pack)), _version(pack), pack.model.max_wrong
    trials = _named_trials(pack, played)
    record, now = try_labels(record, version, trials, max_wrong)
    choice = choose(rounds := rounds_of(record), now, max_wrong)
    licence = MatchLicence(
        licence="SERVE" if choice.passed else "DENIED",
        ranking=RANKING,
        max_wrong=max_wrong,
        labels=pack.content.get(LABELS, b"").count(b"\n"),
        counted=len(played),
        tried_before=sum(len(one.fresh.keys() & trials.keys()) for one in record if one.version != version),
        unanswerable=sum(one.label.answered_by is None for one in played),
        thresholds_tried=len(THRESHOLDS),
        threshold=choice.cut.threshold,
        matched=choice.cut.matched,
        wrong=choice.cut.wrong,
        upper_bound=max_wrong if choice.passed else 1.0,
        more_labels_needed=0 if choice.passed else labels_needed(rounds, now, len(played), max_wrong),
    )
    return licence, record


def _version(pack: Pack) -> str:
    """A digest of all that can change how a prompt is met. Sampled labels cannot."""
    files = {name: sha256(rows) for name, rows in pack.content.items() if name not in (LABELS, VECTORS)}
    picked = [[label.prompt, label.answered_by] for label in labels_of(pack) if not label.sampled]
    return digest([RANKING, pack.header.get("encoder"), files, picked])[:_DIGITS]


def _named_trials(pack: Pack, played: Sequence[PlayedLabel]) -> dict[str, Trial]:
    """Each sampled label, named by its wording and which repeat of that it is. One that does not count has no match."""
    trials, repeats, named = {one.label.position: one.trial for one in played}, Counter[str](), {}
    for label in labels_of(pack):
        if label.sampled:
            repeats[key := question_key(label.prompt)] += 1
            named[sha256(f"{repeats[key]} {key}".encode())[:_DIGITS]] = trials.get(label.position, Trial(0, False))
    return named


def label_trials(pack: Pack) -> Iterator[PlayedLabel]:
    """The labels that count, each with how its best match fares.

    A label counts if it was sampled and the pack has no exact answer to it, so a listed wording does not. A repeated
    question counts as often as it came.
    """
    if not (labels := [label for label in labels_of(pack) if label.sampled]):
        return
    from core_runtime.assistant.matching.ranker import ranker_of

    mount, ranker = baseline().knowing(Knowledge([pack])), ranker_of(pack)
    rank = cache(lambda prompt: ranker.rank(prompt, 1) if may_be_matched(prompt, mount) else None)
    for label in labels:
        if ranking := rank(label.prompt):
            best = ranking.hits[0].id if ranking.hits else None
            row = mount.knowledge.row(f"{pack.id}:{best}") if best else None
            yield PlayedLabel(label, best, Trial(ranking.confidence, row is None or not answers(row, pack.id, label)))
