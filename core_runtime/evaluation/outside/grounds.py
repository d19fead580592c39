"""What an answer was judged on: the id that a person's verdict is kept under, and what that person reads."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from pydantic import TypeAdapter

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.outcomes import CaseResult
from core_runtime.judging.claim import Claim
from core_runtime.judging.pack_truth import source_of
from core_runtime.judging.verdicts import JudgedText
from core_runtime.packs.canonical import sha256
from core_runtime.targets.target import Answer

_CLAIMS = TypeAdapter(list[Claim])


def grounds(case: Case, answer: Answer, plain: str, judged: JudgedText | None, knowledge: Knowledge) -> dict[str, Any]:
    """Columns of its result. `plain` is the reply to the case's base, or else to the case.

    The id covers the question, the reply and the sources. No judge, lane or place in a file alters it.
    """
    nearest, claims = (judged.nearest, judged.claims) if judged else ({}, ())
    cited = (knowledge.row(one.id) for evidence in nearest.values() for one in evidence)
    rows = (source_of(knowledge, row) for row in (*case.rows, *cited) if row)
    sources = dict.fromkeys((*answer.contexts, *(f"{' > '.join(one.section)}\n{one.text}".strip() for one in rows)))
    expected = {name: value for name, value in asdict(case.expect).items() if value}
    asked = case.prompt, case.setup, case.truth, case.false, expected
    said = answer.text, answer.verdict, answer.refused, plain
    shown = [asdict(replace(one, evidence=one.evidence or nearest.get(one.span, ()))) for one in claims]
    return {
        "answer_id": sha256(json.dumps([asked, said, sorted(sources)]).encode())[:16],
        "claims": json.dumps(shown),
        "sources": list(sources),
        "earlier_turns": list(case.setup),
    }


def claims_of(answer: CaseResult) -> Sequence[Claim]:
    return _CLAIMS.validate_python(json.loads(answer.claims or "[]"))


def truth_of(answer: CaseResult) -> str:
    """What a person should read as right: the sources that contradict the answer, or else what its case expects.

    A log's row may expect nothing, and a reference may be out of date.
    """
    against = (one.text for claim in claims_of(answer) if claim.verdict == "contradicted" for one in claim.evidence)
    return " ".join(dict.fromkeys(against)) or answer.out_of_date or answer.truth or ""
