"""Deals a random sample of traffic to be labelled, records the labels, and says how near a pack is to its licence.

A turn's id is random, so the order of ids is a shuffle that no reviewer can choose and that every reviewer shares.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from core_runtime import limits
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.offers import may_be_matched, offer_of
from core_runtime.assistant.conversation.response import Offer
from core_runtime.assistant.knowledge.labels import LABELS, labels_of
from core_runtime.assistant.knowledge.linker import ENTRIES, PASSAGES
from core_runtime.assistant.knowledge.passage_index import question_key
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.errors import InputError, nearest
from core_runtime.packs.loader import Pack
from core_runtime.packs.seals import MatchLicence
from core_runtime.ratification.match_licence import label_trials, licence_in
from core_runtime.ratification.thresholds import choose, cuts
from core_runtime.ratification.tried_labels import read_record, rounds_of
from core_runtime.review.gap_review import Chosen, link
from core_runtime.review.pack_edit import TEACHING_PACK, PackEdit, PackRow, reviewer_name, working_packs
from core_runtime.review.proposal_list import run_advice
from core_runtime.review.reviewed_labels import ReviewedLabel, add_labels, answer_ids, label_row
from core_runtime.serving.asked_questions import AskedQuestion, AskedSoFar
from core_runtime.workspace.paths import Workspace

MOST_DEALT, _CANDIDATES = 200, 5
# Twice a full hand, for new traffic may shuffle itself in ahead of a question while that is being read.
_LABELLED_WITHIN = 2 * MOST_DEALT
_FEWEST_TO_TELL, _FORESEEN = 30, 10
_BOUNDS = (0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)


@dataclass(frozen=True, slots=True)
class SampledQuestion:
    turn_id: str
    prompt: str
    candidates: Sequence[Offer]


@dataclass(frozen=True, slots=True)
class TrafficSample:
    """The next `questions` for a pack, of `waiting`. `pack_ids` are the live packs that can be labelled."""

    pack_id: str
    pack_ids: Sequence[str]
    questions: Sequence[SampledQuestion]
    waiting: int
    redacted: int
    faults: Sequence[str]


@dataclass(frozen=True, slots=True)
class GivenLabel:
    """`answered_by` is a row's id, or None if nothing in the pack answers. `prompt` is a rewording."""

    turn_id: str
    answered_by: str | None
    prompt: str | None = None


@dataclass(frozen=True, slots=True)
class LicenceProgress:
    """What ratification would find of the working pack. `live` says whether the live release has a licence for it.

    `wrong` of the labels' closest `matches` are wrong. `best_bound` is the lowest `max_wrong` that they would license.
    """

    pack_id: str
    licence: MatchLicence
    summary: str
    promise: str
    live: bool
    advice: str
    matches: int
    wrong: int
    best_bound: float | None
    standing: str
    next_step: str


def deal(workspace: Workspace, asked: AskedSoFar, live: Mount, pack_id: str | None, most: int) -> TrafficSample:
    from core_runtime.assistant.matching.search import rankers

    pack = chosen_pack(working_packs(workspace), live, pack_id)
    waiting = _unlabelled(asked, pack)
    ranker = next(ranker for served, ranker in rankers(live.knowledge) if served.id == pack.id)
    questions = []
    for one in islice(_left_to_matching(waiting, live), most):
        rows = (live.knowledge.latest(f"{pack.id}:{hit.id}") for hit in ranker.rank(one.prompt, _CANDIDATES).hits)
        found = [offer_of(row) for row in rows if isinstance(row, Sense | Passage)]
        questions.append(SampledQuestion(one.turn_id, one.prompt, found))
    left = len(waiting) if len(questions) == most else len(questions)
    return TrafficSample(pack.id, _labelled_packs(live), questions, left, asked.redacted, asked.faults)


def give_labels(
    workspace: Workspace,
    asked: AskedSoFar,
    live: Mount,
    pack_id: str | None,
    given: Sequence[GivenLabel],
    reviewer: str | None = None,
) -> list[ReviewedLabel]:
    """Record labels of dealt questions. A reworded one is not what was asked, so it teaches and does not count.

    If nothing answers it, it does count, for it can only tell against a licence. The caller holds the workspace lock.
    """
    questions = [asked.find(one.turn_id) for one in given]
    reworded = [one for one, own in zip(given, questions, strict=True) if _is_reworded(one, own)]
    if any(one.answered_by for one in reworded):
        if given[1:]:
            raise InputError("A label with a reworded prompt goes in a request of its own. Send it alone.")
        row_id = _full_id(str(given[0].answered_by), chosen_pack(working_packs(workspace), live, pack_id).id, live)
        return link(workspace, [Chosen(questions[0], given[0].prompt)], row_id, reviewer)
    edit, by = PackEdit(workspace), reviewer_name(reviewer)
    pack = chosen_pack(edit.packs, live, pack_id)
    dealt, wanted = islice(_left_to_matching(_unlabelled(asked, pack), live), _LABELLED_WITHIN), set(questions)
    if len(wanted) < len(questions):
        raise InputError("A question is labelled twice in this request. Give each one label.")
    while wanted and (one := next(dealt, None)):
        wanted.discard(one)
    if wanted:
        raise InputError(
            f"Turn {min(one.turn_id for one in wanted)[:12]} is not among the next of the sample for {pack.id}: it "
            "is labelled already, or was picked. Label what is dealt, or decide it as a gap."
        )
    ids, rows = answer_ids(pack), []
    for label, question in zip(given, questions, strict=True):
        name = label.answered_by and _full_id(label.answered_by, pack.id, live).removeprefix(f"{pack.id}:")
        if name and name not in ids:
            raise InputError(f"{name[:200]!r} is no entry or passage of {pack.id}. {nearest(name[:200], ids)}")
        rows.append(row := label_row(question, label.prompt, name, by, sampled=True))
        if label in reworded and (_has_an_answer(row["prompt"], pack) or not may_be_matched(row["prompt"], live)):
            raise InputError("That rewording has an answer, or is out of scope. Keep it closer to what was asked.")
    added = add_labels(edit, pack.id, rows)
    add_labels(edit, pack.id, list(_repeats(asked, edit.pack(pack.id), live, by)))
    edit.write()
    return added


def _is_reworded(label: GivenLabel, question: AskedQuestion) -> bool:
    return label.prompt is not None and label.prompt.split() != question.prompt.split()


def _has_an_answer(prompt: str, pack: Pack) -> bool:
    return question_key(prompt) in {question_key(one.prompt) for one in labels_of(pack) if one.answered_by}


def licence_progress(workspace: Workspace, live: Mount, pack_id: str | None) -> LicenceProgress:
    """To see how a pack fares on labels is to try them, so that is recorded as it is by ratification."""
    pack = chosen_pack(working_packs(workspace), live, pack_id)
    licence = licence_in(workspace, pack, record=True)
    promise = (
        f"With a licence, {pack.id} answers with its closest match, marked [approximate], when it is sure enough. With "
        f"95% confidence, at most {licence.max_wrong * 100:g}% of those answers are wrong, on traffic like the labels. "
        "That holds whenever you stop labelling. An edit can keep or lose a licence, but only new labels can win one."
    )
    if licence.licence == "SERVE":
        promise += f" It would answer about {licence.matched / licence.counted:.0%} of such questions."
    is_live = live.knowledge.packs[pack.id].match_threshold is not None
    now = cuts(one.trial for one in label_trials(pack))
    rounds = rounds_of(read_record(workspace.tried / f"{pack.id}.jsonl"))
    bound = next((rate for rate in sorted({*_BOUNDS, licence.max_wrong}) if choose(rounds, now, rate).passed), None)
    _, matches, wrong = now[0]
    summary = f"Labels that count: {licence.counted:,} of {licence.labels:,}."
    if matches:
        summary += f" The closest match is wrong for {wrong:,} of the {matches:,} that have one."
    if bound:
        _, sure, slips = choose(rounds, now, bound).cut
        summary += f" It is wrong for {slips:,} of the {sure:,} surest." * (sure < matches)
        summary += f" The lowest limit that this supports is {bound * 100:g}%."
    elif licence.counted >= _FEWEST_TO_TELL:
        summary += f" That supports no limit of {_BOUNDS[-1]:.0%} or less."
    advice = run_advice(workspace)
    step = _next_step(licence, bound, "Nothing more is needed." if is_live else advice)
    return LicenceProgress(pack.id, licence, summary, promise, is_live, advice, matches, wrong, bound, *step)


def _next_step(licence: MatchLicence, bound: float | None, once_earned: str) -> tuple[str, str]:
    """The standing, and what to do. A forecast far beyond the labels in hand swings with each one, so none is given."""
    counted, more = licence.counted, licence.more_labels_needed
    if licence.licence == "SERVE":
        return "Earned", once_earned
    if counted < _FEWEST_TO_TELL:
        return "Too few to tell", f"Label {_FEWEST_TO_TELL - counted} more, to see how the matches fare."
    if more is not None and more <= _FORESEEN * counted:
        return (
            "Not yet",
            f"Keep labelling. If the rest go as these did, it takes about {float(f'{more:.1g}'):,.0f} more.",
        )
    mend = "Improve the matches first: link the commonest gaps, or import with an encoder. Then label new questions."
    accept = f" Or accept that limit: `core import` takes `--max-wrong {bound:g}`." if bound else ""
    return "Not yet", mend + accept


def chosen_pack(working: dict[str, Pack], live: Mount, pack_id: str | None) -> Pack:
    """The working copy of a live pack. By default it is the one with the most passages."""
    names = [name for name in _labelled_packs(live) if name in working]
    if not names:
        raise InputError("No live pack has entries or passages to label. Import one, and run `core run`.")
    if pack_id is not None and pack_id not in names:
        raise InputError(f"'{pack_id[:80]}' is no live pack that can be labelled. {nearest(pack_id[:80], names)}")
    return working[pack_id or names[0]]


def _labelled_packs(live: Mount) -> list[str]:
    packs = live.knowledge.packs
    sizes = {name: [len(pack.content.get(one, b"")) for one in (PASSAGES, ENTRIES)] for name, pack in packs.items()}
    ordered = sorted(packs, key=lambda name: (name != TEACHING_PACK, sizes[name]), reverse=True)
    return [name for name in ordered if any(sizes[name])]


def _full_id(row_id: str, pack_id: str, live: Mount) -> str:
    """The id of a row's original, for a label names that."""
    row = live.knowledge.latest(f"{pack_id}:{row_id}") or live.knowledge.latest(row_id)
    return live.knowledge.first(row) if row else row_id


def _shuffled(asked: AskedSoFar) -> Iterator[AskedQuestion]:
    """The turns that the sample is drawn from, in its order."""
    turns = sorted(asked.questions, key=lambda one: one.turn_id)
    return (
        one for one in turns if one.fate in ("unanswered", "matched") and len(one.prompt) <= limits.LABEL_CHARACTERS
    )


def _unlabelled(asked: AskedSoFar, pack: Pack) -> list[AskedQuestion]:
    """In the order of dealing. A repeated question is dealt once, and so the sooner the more often it was asked."""
    labels = pack.rows(LABELS)
    turns = {row.get("turn") for row in labels}
    seen = {question_key(row["prompt"]) for row in labels} | {
        one.key for one in asked.questions if one.turn_id in turns
    }
    waiting: dict[str, AskedQuestion] = {}
    for one in _shuffled(asked):
        if one.key not in seen:
            waiting.setdefault(one.key, one)
    return list(waiting.values())


def _repeats(asked: AskedSoFar, pack: Pack, live: Mount, reviewer: str) -> Iterator[PackRow]:
    """A label for each turn that repeats a labelled question, as far as the first question that is still to be dealt.

    The labels are then those of the shuffle's first turns, so each question has its share of them. Repeats from further
    on would give the common questions more than theirs.
    """
    waiting = next(_left_to_matching(_unlabelled(asked, pack), live), None)
    turns = {row.get("turn") for row in pack.each_row(LABELS)}
    answers = {question_key(label.prompt): label.answered_by for label in labels_of(pack) if label.sampled}
    for one in takewhile(lambda one: one is not waiting, _shuffled(asked)):
        if one.key in answers and one.turn_id not in turns:
            yield label_row(one, None, answers[one.key], reviewer, sampled=True)


def _left_to_matching(questions: Sequence[AskedQuestion], live: Mount) -> Iterator[AskedQuestion]:
    return (one for one in questions if may_be_matched(one.prompt, live))
