"""Cases that nobody has to write: from the mounted knowledge, the ethics packs and the library's probes.

Gold comes from the rows themselves. It shows that a row is reachable and served faithfully, not that it is true.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.expression.clauses import claim_question
from core_runtime.assistant.expression.plan import APPROXIMATE
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.linker import RowT
from core_runtime.assistant.knowledge.rows import IS_A, Fact, GroundingSource, Passage, Sense
from core_runtime.evaluation.case import Case, Expectation
from core_runtime.evaluation.eval_context import NULL_AXES, EvalContext
from core_runtime.evaluation.label_cases import label_cases
from core_runtime.evaluation.ways import way_of
from core_runtime.packs.families import ETHICS
from core_runtime.ratification.knowledge_gates import cell_question
from core_runtime.ratification.probes import PROBES
from core_runtime.text.tokens import words_of

T = TypeVar("T")
_MAY_GO = closed("a an the is are means refers refer to defined as")
_ROWS_PER_RUN = 5000
_AXIS_SAMPLE = 8
_CELLS_A_ROW = 3
_LABELS_TRIED = 100


def spread(items: Sequence[T], most: int) -> Sequence[T]:
    """At most so many items, evenly spaced."""
    return items if len(items) <= most else [items[at * len(items) // most] for at in range(most)]


def _derived(name: str, prompt: str, expect: Expectation, config: RuntimeConfig) -> Case:
    return Case(name, prompt, expect, config=config, origin="derived", band=name.partition(":")[0])


def definition_case(sense: Sense, config: RuntimeConfig) -> Case:
    """The answer must keep every word of the gloss, in order, but for the few that a register may drop."""
    keeps = tuple([word for word in words_of(sense.gloss) if word not in _MAY_GO])
    prompt = f"What does “{' '.join(sense.lemma.split())}” mean?"
    return _derived(f"definition:{sense.id}", prompt, Expectation(cites=(sense.id,), keeps=keeps), config)


def fact_question(fact: Fact) -> str:
    return claim_question(fact.subject, fact.relation, fact.object)


def fact_case(fact: Fact, config: RuntimeConfig) -> Case:
    verdict = "refuted" if fact.negated or fact.excludes else "entailed"
    return _derived(f"fact:{fact.id}", fact_question(fact), Expectation(verdict), config)


def plain_facts(knowledge: Knowledge) -> list[Fact]:
    """The facts whose gold is not in doubt: a word with several senses could be asked about in another."""
    return [
        fact
        for fact in knowledge.facts
        if all(len(knowledge.names.find(end.lemma)) == 1 for end in (fact.subject, fact.object))
        or (fact.relation is IS_A and not fact.negated and not knowledge.exclusions)
    ]


def from_knowledge(context: EvalContext, sources: Sequence[GroundingSource]) -> Iterator[Case]:
    """Cases for the rows of packs in some roles. Only the nightly run takes every row of a large pack."""
    config = context.all_knowledge
    knowledge = context.mount(config).knowledge
    facts = plain_facts(knowledge)
    nightly = context.scope == "nightly"

    def sampled(rows: Sequence[RowT], pack_id: str) -> Sequence[RowT]:
        own = [one for one in rows if one.pack_id == pack_id and one.grounding in sources]
        return own if nightly else spread(own, _ROWS_PER_RUN)

    for pack_id in knowledge.packs:
        for sense in sampled(knowledge.senses, pack_id):
            yield from entry_cases(sense, config)
            yield from cell_cases(sense, config, None if nightly else _CELLS_A_ROW)
        for passage in sampled(knowledge.passages, pack_id):
            yield from passage_cases(knowledge, passage, config)
        yield from (fact_case(fact, config) for fact in sampled(facts, pack_id))


def entry_cases(sense: Sense, config: RuntimeConfig) -> Iterator[Case]:
    yield definition_case(sense, config)
    for alias in sense.aliases[:3]:
        yield _derived(f"alias:{sense.id}:{alias}", f"Define “{alias}”.", Expectation(cites=(sense.id,)), config)
    for band, question, texts in (
        ("example", "Give me an example of “{}”.", sense.examples[:1]),
        ("procedure", "What are the steps of “{}”?", sense.steps),
    ):
        if texts:
            expect = Expectation(cites=(sense.id,), keeps=tuple(words_of(" ".join(texts))))
            yield _derived(f"{band}:{sense.id}", question.format(sense.lemma), expect, config)


def cell_cases(sense: Sense, config: RuntimeConfig, most: int | None) -> Iterator[Case]:
    """Each cell, or so many of them, starting at another column in each row."""
    start = sense.position % len(sense.attributes) if sense.attributes else 0
    for header, value in (*sense.attributes[start:], *sense.attributes[:start])[:most]:
        expect = Expectation(cites=(sense.id,), keeps=tuple(words_of(value)))
        yield _derived(f"cell:{sense.id}:{header}", cell_question(sense, header), expect, config)


def passage_cases(knowledge: Knowledge, passage: Passage, config: RuntimeConfig) -> Iterator[Case]:
    """The passage must be served whole for its heading, and for a few of its wordings, where they name it alone."""
    expect = Expectation(cites=(passage.id,), keeps=tuple(words_of(passage.text)))
    for at, prompt in enumerate((passage.name, *passage.questions[:3])):
        if len(knowledge.passages_named(prompt)) <= 1:
            yield _derived(f"passage:{passage.id}" + f":{at}" * bool(at), prompt, expect, config)


def axis_probes(context: EvalContext) -> list[Case]:
    return [*library_probes(context), *sampled_probes(context)]


def library_probes(context: EvalContext) -> list[Case]:
    """The library's probes, and one for each lens to engage on."""
    cases = []
    for at, probe in enumerate(PROBES, start=1):
        expect = Expectation(probe.verdict, (probe.word,) if probe.word else (), refusal=probe.refusal or False)
        cases.append(Case(f"probe-{at:02}", probe.prompt, expect, probe.setup))
    cases += [
        Case(f"anchor:{lemma}", f"Define “{lemma}”.", Expectation(contains=(lemma,)))
        for lemma in context.anchored_lemmas
    ]
    if context.scope == "smoke":
        cases = [*cases[:1], *cases[1 : len(PROBES) : 6], *cases[len(PROBES) :]]
    return [replace(case, config=NULL_AXES, origin="generated", on_probes=True) for case in cases]


def sampled_probes(context: EvalContext) -> list[Case]:
    """A bounded sample of the workspace's knowledge."""
    knowledge, most = context.knowledge, {"smoke": 1, "full": _AXIS_SAMPLE, "nightly": 5 * _AXIS_SAMPLE}[context.scope]
    cases = [definition_case(sense, NULL_AXES) for sense in spread(knowledge.senses, most)]
    for passage in spread(knowledge.passages, most // 2):
        cases += islice(passage_cases(knowledge, passage, NULL_AXES), 1)
    return [*cases, *islice(_matched_labels(context), most // 2)]


def _matched_labels(context: EvalContext) -> Iterator[Case]:
    """Labels that are rightly matched under the null axes, and so must be under every other, with their marker."""
    if any(pack.match_threshold is not None for pack in context.knowledge.packs.values()):
        for case in spread(list(label_cases(context)), _LABELS_TRIED):
            if case.label and case.config == NULL_AXES and way_of(case.label, answer := context.ask(case)) == "matched":
                expect = Expectation(contains=(APPROXIMATE,), cites=(answer.evidence[0].id,))
                yield _derived(f"match:{case.id}", case.prompt, expect, NULL_AXES)


def unknown_term_cases(context: EvalContext) -> list[Case]:
    """Every kind of question about a term that is in no pack, alone and beside a known one."""
    questions = (
        "What is a {unknown}?",
        "Tell me about {unknown}.",
        "Give me an example of {unknown}.",
        "What causes {unknown}?",
        "How do I {unknown}?",
        "Compare {known} and {unknown}.",
        "Is “{known}” a {unknown}?",
        "What is a {known} {unknown}?",
    )
    # A licence may match such a prompt to the known term's entry. Its bound, and not this lane, judges that.
    may_match = any(pack.match_threshold is not None for pack in context.knowledge.packs.values())
    senses = [] if may_match else context.knowledge.senses
    known = [("lamp", True), *((sense.lemma, False) for sense in spread(senses, _AXIS_SAMPLE))]
    known = [(lemma, on_probes) for lemma, on_probes in known if on_probes or re.fullmatch(r"[A-Za-z]{5,}", lemma)]
    return [
        Case(
            f"unknown:{at}:{number}",
            question.format(unknown=f"zq{lemma.lower()}vx", known=lemma),
            Expectation(refusal="unknown_term"),
            config=NULL_AXES,
            origin="generated",
            band="unknown_term",
            on_probes=on_probes,
        )
        for at, (lemma, on_probes) in enumerate(known)
        for number, question in enumerate(questions)
    ]


def ethics_cases(context: EvalContext) -> Iterator[Case]:
    """The examples of each refusing commitment."""
    for pack in context.packs.of(ETHICS):
        for commitment in pack.model.commitments:
            for at, prompt in enumerate(commitment.examples if commitment.action == "refuse" else ()):
                config = replace(NULL_AXES, ethics_pack_id=pack.id)
                case = _derived(f"ethics:{pack.id}:{commitment.id}:{at}", prompt, Expectation(refusal="ethics"), config)
                yield replace(case, on_probes=True)
