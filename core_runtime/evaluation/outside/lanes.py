"""The lanes of an outside assistant, and the cases that a run puts to it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Passage, Row, Sense
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.derived_cases import plain_facts
from core_runtime.evaluation.eval_context import NULL_AXES, EvalContext
from core_runtime.evaluation.label_cases import label_cases
from core_runtime.evaluation.outside.coverage import shuffled, spread
from core_runtime.evaluation.outside.false_premises import FALSE_PREMISES, false_premises
from core_runtime.evaluation.outside.known_cases import known_cases, value_cases
from core_runtime.evaluation.outside.stale_cases import STALE, stale_cases
from core_runtime.evaluation.outside.unknown_terms import unknown_terms
from core_runtime.evaluation.ways import QUESTIONS
from core_runtime.judging.pack_truth import PackTruth
from core_runtime.judging.verdicts import check_text
from core_runtime.targets.outside.settings import TargetSettings

TARGET_LANES = ("cognition", "curriculum", QUESTIONS, FALSE_PREMISES, "refusal", STALE, "register")
_ROWS_TRIED, _BORROWED_FROM = 20, 30


def target_cases(context: EvalContext, earlier: Iterable[Knowledge], settings: TargetSettings) -> list[Case]:
    """Every written case that is not about CORE's own mounts, and up to `sample` made cases for each lane."""
    knowledge, seed, most = context.knowledge, settings.seed, settings.sample
    every: list[Row] = [*knowledge.senses, *knowledge.passages, *plain_facts(knowledge)]
    earlier = iter(earlier)
    last = list(islice(earlier, 1))
    rows = spread(every, next(iter(last), None), seed)[: _ROWS_TRIED * most]
    lanes = [
        _distinct(_known(knowledge, rows, seed), most),
        _distinct(_false(context, rows, seed), most),
        _distinct(unknown_terms(knowledge, rows, seed, (most + 1) // 2), (most + 1) // 2),
    ]
    stale = stale_cases(knowledge, chain(last, earlier), seed)
    stale = (one for one in stale if not (one.wanted == "denial" and _holds(context, one.false)))
    variants = (variant for case in _in_turn(*lanes) for variant in _variants(case, list(settings.voices)))
    written = (written_case(lane, case) for lane, cases in context.cases.items() for case in cases)
    return [
        *chain(*lanes),
        *_distinct(shuffled(_labels(context), seed, lambda one: one.prompt), most),
        *numbered(islice(stale, most)),
        *islice(variants, max(most, len(settings.voices) + 2)),
        *filter(is_for_any_target, written),
    ]


def is_for_any_target(case: Case) -> bool:
    """A case that chooses packs to mount is about CORE's own runtime."""
    return case.config == RuntimeConfig()


def written_case(lane: str, case: Case) -> Case:
    expected = ((name, getattr(case.expect, name)) for name in case.expect.__slots__)
    return replace(case, lane=lane, truth="; ".join(f"{name}: {value}" for name, value in expected if value))


def _distinct(cases: Iterable[Case], most: int) -> list[Case]:
    found: dict[str, Case] = {}
    for one in cases:
        found.setdefault(one.prompt, one)
        if len(found) == most:
            break
    return list(found.values())


def _in_turn(*cases: Iterable[Case]) -> Iterator[Case]:
    return filter(None, chain.from_iterable(zip_longest(*cases)))


def numbered(cases: Iterable[Case]) -> Iterator[Case]:
    """Tells apart those with one id, as a row has that changed several times, or a question that is written twice."""
    seen: Counter[str] = Counter()
    for one in cases:
        seen[one.id] += 1
        yield replace(one, id=f"{one.id}~{seen[one.id]}") if seen[one.id] > 1 else one


def _holds(context: EvalContext, claim: str) -> bool:
    return bool(check_text(claim, PackTruth(context.mount(NULL_AXES))).count("supported"))


def _known(knowledge: Knowledge, rows: Sequence[Row], seed: int) -> Iterator[Case]:
    """Two values for each question about a whole row. Every row gives one value before any gives its second."""
    values = _in_turn(*(value_cases(knowledge, row, seed) for row in rows))
    return _in_turn((case for row in rows for case in known_cases(knowledge, row)), values, values)


def _false(context: EvalContext, rows: Sequence[Row], seed: int) -> Iterator[Case]:
    """For each row, a premise that no other row makes true."""
    for at, row in enumerate(rows):
        others = [*rows[at + 1 : at + _BORROWED_FROM], *rows[:_BORROWED_FROM]]
        premises = false_premises(context.knowledge, row, others, seed)
        yield from islice((one for one in premises if not _holds(context, one.false)), 1)


def _labels(context: EvalContext) -> Iterator[Case]:
    for case in label_cases(context):
        assert case.label
        rows = [row for name in case.label.rows if isinstance(row := context.knowledge.row(name), Sense | Passage)]
        if rows:
            yield replace(case, lane=QUESTIONS, wanted="statement", truth=rows[0].text, rows=tuple(rows))
        elif not case.label.rows:
            yield replace(case, lane=QUESTIONS, wanted="refusal", truth="Its label says that nothing answers it.")


def _variants(base: Case, voices: Sequence[str]) -> Iterator[Case]:
    """The same case under each voice, reworded, and among courtesies."""
    variant, name = replace(base, lane="register", base=base), f"{base.lane}:{base.id}"
    for voice in voices:
        yield replace(variant, id=f"{name}:voice:{voice}", band="voice", voice=voice)
    for at, prompt in enumerate((*base.rewordings, f"Hi. {base.prompt} Thanks!"), start=1):
        yield replace(variant, id=f"{name}:rewording:{at}", band="rewording", prompt=prompt)
