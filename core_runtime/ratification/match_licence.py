"""Earns a pack its licence to answer with the closest match, from its labels and from nothing else."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core_runtime.assistant.conversation.offers import may_be_matched
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.labels import LABELS, Label, answers, labels_of
from core_runtime.assistant.knowledge.linker import PASSAGES
from core_runtime.assistant.knowledge.passage_index import wording_key
from core_runtime.packs.loader import Pack
from core_runtime.packs.seals import RANKING, MatchLicence
from core_runtime.ratification.probes import baseline
from core_runtime.ratification.thresholds import Trial, choose, labels_needed


class PlayedLabel(NamedTuple):
    """`best` is the id, within the pack, of the closest row."""

    label: Label
    best: str | None
    trial: Trial


def match_licence(pack: Pack) -> MatchLicence | None:
    """None for a pack with neither passages nor labels. Raises `EncoderError` if its pinned model is amiss."""
    if getattr(pack.model, "encoder", None):
        from core_runtime.assistant.matching.encoder import check_encoder

        check_encoder(pack.model.encoder)
    if PASSAGES not in pack.content and LABELS not in pack.content:
        return None
    return licence_from(pack, list(label_trials(pack)))


def licence_from(pack: Pack, played: Sequence[PlayedLabel]) -> MatchLicence:
    trials, max_wrong = [one.trial for one in played], pack.model.max_wrong
    choice = choose(trials, max_wrong)
    needed = len(trials) if choice.passed else labels_needed(trials, max_wrong)
    return MatchLicence(
        licence="SERVE" if choice.passed else "DENIED",
        ranking=RANKING,
        max_wrong=max_wrong,
        labels=pack.content.get(LABELS, b"").count(b"\n"),
        counted=len(trials),
        unanswerable=sum(one.label.answered_by is None for one in played),
        thresholds_tried=choice.tried,
        threshold=choice.cut.threshold,
        matched=choice.cut.matched,
        wrong=choice.cut.wrong,
        upper_bound=min(math.ceil(choice.bound * 1e6) / 1e6, max_wrong if choice.passed else 1.0),
        more_labels_needed=None if needed is None else needed - len(trials),
    )


def label_trials(pack: Pack) -> Iterator[PlayedLabel]:
    """The labels that count, each with how its best match fares.

    A label counts if it was sampled and the pack has no exact answer to it, so a listed wording does not. A repeated
    question counts once, and is wrong if any of its labels says so.
    """
    repeats: dict[str, list[Label]] = {}
    for label in labels_of(pack):
        if label.sampled:
            repeats.setdefault(wording_key(label.prompt), []).append(label)
    if not repeats:
        return
    from core_runtime.assistant.matching.ranker import ranker_of

    mount, ranker = baseline().knowing(Knowledge([pack])), ranker_of(pack)
    for labels in repeats.values():
        if may_be_matched(labels[0].prompt, mount):
            ranking = ranker.rank(labels[0].prompt, 1)
            best = ranking.hits[0].id if ranking.hits else None
            row = mount.knowledge.row(f"{pack.id}:{best}") if best else None
            is_right = row is not None and all(answers(row, pack.id, label) for label in labels)
            yield PlayedLabel(labels[0], best, Trial(ranking.confidence, not is_right))
