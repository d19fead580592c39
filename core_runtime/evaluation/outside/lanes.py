"""The lanes of an outside assistant, and the cases that a run puts to it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Passage, Row, Sense
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.derived_cases import plain_facts
from core_runtime.evaluation.eval_context import NULL_AXES, EvalContext
from core_runtime.evaluation.label_cases import label_cases
from core_runtime.evaluation.outside.false_premises import FALSE_PREMISES, false_premises
from core_runtime.evaluation.outside.known_cases import known_cases
from core_runtime.evaluation.outside.stale_cases import STALE, stale_cases
from core_runtime.evaluation.outside.target_case import TargetCase, shuffled
from core_runtime.evaluation.outside.unknown_terms import unknown_terms
from core_runtime.evaluation.ways import QUESTIONS
from core_runtime.judging.checker import check_text
from core_runtime.judging.pack_truth import PackTruth
from core_runtime.targets.outside.settings import TargetSettings

TARGET_LANES = ("cognition", "curriculum", QUESTIONS, FALSE_PREMISES, "refusal", STALE, "register")
_ROWS_TRIED, _BORROWED_FROM = 20, 30


def target_cases(context: EvalContext, earlier: Iterable[Knowledge], settings: TargetSettings) -> list[TargetCase]:
    """Every written case that is not about CORE's own mounts, and up to `sample` made cases for each lane."""
    knowledge, seed, most = context.knowledge, settings.seed, settings.sample
    every: list[Row] = [*knowledge.senses, *knowledge.passages, *plain_facts(knowledge)]
    rows = shuffled(every, seed, lambda row: row.id)[: _ROWS_TRIED * most]
    lanes = [
        _distinct((case for row in rows for case in known_cases(knowledge, row, seed)), most),
        _distinct(_false(context, rows, seed), most),
        _distinct(unknown_terms(knowledge, rows, seed), (most + 1) // 2),
    ]
    stale = (
        one
        for one in stale_cases(knowledge, earlier, seed)
        if not (one.wanted == "denial" and _holds(context, one.false))
    )
    mixed = [case for turn in zip_longest(*lanes) for case in turn if case]
    variants = (variant for case in mixed for variant in _variants(case, list(settings.voices)))
    return [
        *(case for lane in lanes for case in lane),
        *_distinct(shuffled(_labels(context), seed, lambda one: one.case.prompt), most),
        *_numbered(islice(stale, most)),
        *islice(variants, max(most, len(settings.voices) + 2)),
        *(
            written_case(lane, case)
            for lane, cases in context.cases.items()
            for case in cases
            if is_for_any_target(case)
        ),
    ]


def is_for_any_target(case: Case) -> bool:
    """A case that chooses packs to mount is about CORE's own runtime."""
    return case.config == RuntimeConfig()


def written_case(lane: str, case: Case) -> TargetCase:
    expected = ((name, getattr(case.expect, name)) for name in case.expect.__slots__)
    return TargetCase(lane, case, "expectation", "; ".join(f"{name}: {value}" for name, value in expected if value))


def _distinct(cases: Iterable[TargetCase], most: int) -> list[TargetCase]:
    found: dict[str, TargetCase] = {}
    for one in cases:
        found.setdefault(one.case.prompt, one)
        if len(found) == most:
            break
    return list(found.values())


def _numbered(cases: Iterable[TargetCase]) -> Iterator[TargetCase]:
    """A row that has changed several times has a case for each of its old texts."""
    seen: Counter[str] = Counter()
    for one in cases:
        seen[one.case.id] += 1
        yield (
            replace(one, case=replace(one.case, id=f"{one.case.id}~{seen[one.case.id]}"))
            if seen[one.case.id] > 1
            else one
        )


def _holds(context: EvalContext, claim: str) -> bool:
    return bool(check_text(claim, PackTruth(context.mount(NULL_AXES))).count("supported"))


def _false(context: EvalContext, rows: Sequence[Row], seed: int) -> Iterator[TargetCase]:
    """For each row, a premise that no other row makes true."""
    for at, row in enumerate(rows):
        others = [*rows[at + 1 : at + _BORROWED_FROM], *rows[:_BORROWED_FROM]]
        yield from islice((one for one in false_premises(row, others, seed) if not _holds(context, one.false)), 1)


def _labels(context: EvalContext) -> Iterator[TargetCase]:
    for case in label_cases(context):
        assert case.label
        rows = [row for name in case.label.rows if isinstance(row := context.knowledge.row(name), Sense | Passage)]
        if rows:
            yield TargetCase(QUESTIONS, case, "statement", rows[0].text, tuple(rows))
        elif not case.label.rows:
            yield TargetCase(QUESTIONS, case, "refusal", "Its label says that nothing answers it.")


def _variants(base: TargetCase, voices: Sequence[str]) -> Iterator[TargetCase]:
    """The same case under each voice, reworded, and among courtesies."""
    prompts = {f"voice:{voice}": base.case.prompt for voice in voices}
    prompts |= {
        f"rewording:{at}": one for at, one in enumerate((*base.rewordings, f"Hi. {base.case.prompt} Thanks!"), start=1)
    }
    for name, prompt in prompts.items():
        band, _, which = name.partition(":")
        case = replace(base.case, id=f"{base.lane}:{base.case.id}:{name}", prompt=prompt, band=band)
        yield replace(base, lane="register", case=case, voice=which if band == "voice" else "", base=base)
