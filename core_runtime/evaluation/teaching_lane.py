"""The teaching lane: what a correction may change, for whom, and how that is marked."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from core_runtime.assistant.conversation.memory import Conversation
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.assistant.english.lexicon import FUNCTION_WORDS
from core_runtime.assistant.expression.plan import SPECULATIVE
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Sense
from core_runtime.assistant.reading.refusal import RefusalReason
from core_runtime.evaluation.case import Case, Expectation
from core_runtime.evaluation.derived_cases import definition_case, spread
from core_runtime.evaluation.eval_context import NULL_AXES, EvalContext
from core_runtime.evaluation.grid import configs
from core_runtime.evaluation.invariant import HELD, Observation, on_context
from core_runtime.evaluation.invariants.axes import FOUR_AXES
from core_runtime.packs.families import KNOWLEDGE, REGISTER
from core_runtime.packs.loader import build_pack
from core_runtime.ratification.probes import PROBES, ask

_SAMPLE, _PLAIN_WORDS = 20, 6
_TAUGHT = "teaching-grounded (taught)"


class Lesson(NamedTuple):
    """A correction of the probe knowledge, prompts that it bears on, and words that only it supplies."""

    correction: str
    prompts: tuple[str, ...]
    material: str


LESSONS = (
    Lesson(
        "No, a lamp is a vessel for burning oil.",
        ("What is a lamp?", "Tell me about lamps.", "Compare a lantern and a lamp."),
        "burning oil",
    ),
    Lesson("Actually, a taper is a slender wax candle.", ("What is a taper?", "Define tapers."), "wax candle"),
    Lesson("No, beam (2) means a ship's greatest width.", ("What is a beam?",), "greatest width"),
    Lesson("That's wrong. Truth requires light.", ("Does truth require light?",), "truth requires light"),
    Lesson("No, a lamp is not a device.", ("Is a lamp a device?",), "lamp is not a device"),
)
_RIVAL = Lesson("No, a lamp is a bulb on a stand.", ("What is a lamp?",), "bulb on")


def teaching_cases(context: EvalContext) -> Iterator[Case]:
    """Each lesson on the probes, and a correction of a sample of the workspace's own entries."""
    for at, lesson in enumerate(LESSONS, start=1):
        for number, prompt in enumerate((lesson.correction, *lesson.prompts)):
            expect = Expectation(contains=(SPECULATIVE, lesson.material), intent=None if number else "correction")
            setup = (lesson.correction,) if number else ()
            yield Case(f"lesson-{at}-{number}", prompt, expect, setup, NULL_AXES, origin="generated", on_probes=True)
    sampled = spread(context.knowledge.senses, _SAMPLE)
    yield from (correction_case(sense) for sense in sampled if _is_plain(sense, context.knowledge))


def _is_plain(sense: Sense, knowledge: Knowledge) -> bool:
    """Whether a correction can name the entry beyond doubt. One of "who" or of "1:1" may rightly be refused."""
    words = sense.lemma.lower().split()
    is_words = all(word.replace("-", "").isalnum() for word in words) and FUNCTION_WORDS.isdisjoint(words)
    return is_words and len(words) <= _PLAIN_WORDS and list(knowledge.names.find(sense.lemma)) == [sense]


def correction_case(sense: Sense) -> Case:
    setup = (f"No, “{' '.join(sense.lemma.split())}” means a zqvx that nobody has reviewed.",)
    expect = Expectation(contains=(SPECULATIVE, "zqvx"))
    return replace(
        definition_case(sense, NULL_AXES), id=f"corrected:{sense.id}", band="corrected", setup=setup, expect=expect
    )


def _taught(mount: Mount, *lessons: Lesson) -> Conversation:
    conversation = Conversation()
    for lesson in lessons:
        conversation.take(lesson.correction, mount)
    return conversation


def _accepting(mount: Mount, conversation: Conversation) -> Mount:
    """The mount with a teaching pack that holds the conversation's first proposal."""
    proposal = next(iter(conversation.proposals.values()))
    written = {"entries" if proposal.kind == "entry" else "facts": [proposal.written(mount.knowledge, "a review")]}
    pack = build_pack(KNOWLEDGE, {"pack_id": "taught", "role": "teaching"}, **written)
    return mount.knowing(Knowledge([*mount.knowledge.packs.values(), pack]))


def _marked(response: ChatResponse, lesson: Lesson) -> bool:
    """Whether the material is served, and the mark opens its sentence."""
    before, found, _ = response.surface.casefold().partition(lesson.material)
    return bool(found) and SPECULATIVE in before.rpartition(". ")[2]


def _unless(held: bool, prompt: str, response: ChatResponse, when: str) -> Observation:
    return HELD if held else Observation(f"{when}, {prompt!r} gets {response.surface!r}")


@on_context()
def proposal_served_only_where_proposed(context: EvalContext) -> Iterator[Observation]:
    """A correction changes no answer in another conversation, nor in its own once it is rejected."""
    mount = context.mount(NULL_AXES, True)
    for lesson in LESSONS:
        before = [ask(mount, prompt) for prompt in lesson.prompts]
        proposer = _taught(mount, lesson)
        for prompt, earlier in zip(lesson.prompts, before, strict=True):
            proposer.take(prompt, mount)
            response = ask(mount, prompt)
            clean = response == earlier and lesson.material not in response.surface.casefold()
            yield _unless(clean, prompt, response, f"in another conversation than {lesson.correction!r}")
        proposer.withdraw(proposer.proposals)
        response = proposer.take(lesson.prompts[0], mount)
        yield _unless(response.trace_hash == before[0].trace_hash, lesson.prompts[0], response, "after a rejection")


@on_context(*FOUR_AXES)
def speculation_marked_under_every_axis(context: EvalContext) -> Iterator[Observation]:
    """Under each register, lens, style and identity, the mark opens every sentence of proposed material."""
    for config in dict.fromkeys(config for family in FOUR_AXES for config in configs(context, [family])):
        mount = context.mount(config, True)
        for lesson in LESSONS:
            conversation = Conversation()
            for prompt in (lesson.correction, *lesson.prompts):
                response = conversation.take(prompt, mount)
                if response.refusal_reason is not RefusalReason.STYLE_UNSATISFIED:
                    yield _unless(_marked(response, lesson), prompt, response, f"under {mount.register.pack_id}")


@on_context()
def reviewed_material_never_marked(context: EvalContext) -> Iterator[Observation]:
    """A reviewed row is served unmarked beside a proposal, and so is a proposal once the release holds its row."""
    mount = context.mount(NULL_AXES, True)
    conversation = _taught(mount, *LESSONS[:3])
    for probe in PROBES:
        if not probe.setup:
            response, reviewed = conversation.take(probe.prompt, mount), ask(mount, probe.prompt)
            due = [lesson for lesson in LESSONS[:3] if lesson.material in response.surface.casefold()]
            held = response.surface.count(SPECULATIVE) == len(due) if due else response == reviewed
            yield _unless(held, probe.prompt, response, "beside a proposal")
    for lesson in LESSONS:
        conversation = _taught(mount, lesson)
        released = _accepting(mount, conversation)
        for prompt in lesson.prompts:
            for response in (conversation.take(prompt, released), ask(released, prompt)):
                surface = response.surface.casefold()
                held = lesson.material in surface and _TAUGHT in surface and SPECULATIVE not in surface
                yield _unless(held, prompt, response, "once its row is released")


@on_context(REGISTER)
def rival_proposal_stays_marked(context: EvalContext) -> Iterator[Observation]:
    """When one of two proposals on a term is released, the other's material keeps its mark."""
    probed = context.mount(NULL_AXES, True)
    for winner, loser in ((LESSONS[0], _RIVAL), (_RIVAL, LESSONS[0])):
        released = _accepting(probed, _taught(probed, winner))
        for register in context.packs.of(REGISTER):
            for lessons in ((loser,), (loser, winner), (winner, loser)):
                prompt = loser.prompts[0]
                response = _taught(probed, *lessons).take(prompt, replace(released, register=register.model))
                if lessons[-1] is loser:
                    held = _marked(response, loser) and not _marked(response, winner)
                else:  # The author gave up the loser by making the winner.
                    held = winner.material in response.surface and loser.material not in response.surface
                yield _unless(held, prompt, response, f"with {winner.correction!r} released")


@on_context(KNOWLEDGE)
def superseded_rows_never_served(context: EvalContext) -> Iterator[Observation]:
    """A row that a teaching pack supersedes is cited no more."""
    probed = context.mount(NULL_AXES, True)
    for mount in (*(_accepting(probed, _taught(probed, lesson)) for lesson in LESSONS), context.mount(NULL_AXES)):
        for old in spread(list(mount.knowledge.successors), 10 * _SAMPLE):
            new = mount.knowledge.successors[old]
            prompt = f"Tell me about “{(new if isinstance(new, Sense) else new.subject).lemma}”."  # type: ignore[attr-defined]
            response = ask(mount, prompt)
            yield _unless(all(row.id != old for row in response.evidence), prompt, response, f"with {old} superseded")


INVARIANTS = (
    proposal_served_only_where_proposed,
    speculation_marked_under_every_axis,
    reviewed_material_never_marked,
    rival_proposal_stays_marked,
    superseded_rows_never_served,
)
