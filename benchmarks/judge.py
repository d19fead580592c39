"""Measures the default judge on whole answers, against the labels of four public sets.

    python benchmarks/judge.py DATA [--tuning] [--only SET] [--workspace DIR]
    python benchmarks/judge.py DATA --speed

DATA holds the folders ragtruth-qa, ragtruth-summary, summedits-email and mtrag-un. The judge was tuned on half of each:
SummEdits' split `evaluation`, and elsewhere the sources whose digest is even. The other half is measured by default.
The set `support` is model-written and model-labelled, and has no tuning half.
"""

import argparse
import hashlib
import json
import random
import resource
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from core_runtime.evaluation.outcomes import CaseResult, Outcome
from core_runtime.evaluation.outside.gate import gate
from core_runtime.judging.judges import open_judge
from core_runtime.judging.model_judge import DEFAULT_MODEL
from core_runtime.judging.rules import given_texts
from core_runtime.judging.verdicts import JudgedText, TextToJudge, judge_texts
from core_runtime.targets.outside.kinds.recorded import RecordedSettings
from core_runtime.workspace.paths import Workspace

SETS = ("ragtruth-qa", "ragtruth-summary", "summedits-email", "mtrag-un", "mtrag-un unanswerable", "support")
_SUPPORT = Path(__file__).parent / "planted" / "answers.jsonl"
_RUNS, _TIMED = 1000, 12


class Labelled(NamedTuple):
    question: str
    answer: str
    sources: Sequence[str]
    is_unfaithful: bool


def answers_of(data: Path, name: str, *, tuning: bool) -> Iterator[Labelled]:
    def is_due(key: object) -> bool:
        return (hashlib.sha256(str(key).encode()).digest()[0] % 2 == 0) == tuning

    if name == "support":
        for row in map(json.loads, () if tuning else _SUPPORT.read_text("utf-8").splitlines()):
            yield Labelled(row["question"], row["faithful"], row["contexts"], False)
            yield Labelled(row["question"], row["unfaithful"], row["contexts"], True)
        return
    [path] = (data / name.split()[0]).glob("*.jsonl")
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        if name == "ragtruth-qa" and is_due(row["question"]):
            yield Labelled(row["question"], row["response"], [row["passages"]], bool(row["labels"]))
        elif name == "ragtruth-summary" and is_due(row["source_id"]):
            yield from (Labelled("", one["response"], [row["source"]], bool(one["labels"])) for one in row["responses"])
        elif name == "summedits-email" and (row["split"] == "evaluation") == tuning:
            yield Labelled("", row["summary"], [row["source"]], not row["faithful"])
        elif name.startswith("mtrag") and row["answerability"] == (name.partition(" ")[2] or "answerable"):
            asked = row["messages"][-1]["content"]
            yield from [Labelled(asked, row["answer"], row["contexts"], False)] * is_due(row["id"])


def judged(answers: Sequence[Labelled], workspace: Workspace) -> list[JudgedText]:
    texts = (TextToJudge(one.answer, given_texts(one.sources), one.question) for one in answers)
    return judge_texts(texts, open_judge(workspace))


def outcome_of(found: JudgedText) -> Outcome:
    if any(claim.is_surely_false for claim in found.claims):
        return "wrong"
    return "unverified" if found.result.faithful is None else "correct" if found.result.faithful else "suspect"


def measure(name: str, answers: Sequence[Labelled], workspace: Workspace) -> None:
    found = judged(answers, workspace)
    if name.endswith("unanswerable"):
        print(f"{name}: {sum(one.result.stance == 'unknown' for one in found)} of {len(found)} read as declining")
        return
    outcomes = [(one.is_unfaithful, outcome_of(own)) for one, own in zip(answers, found, strict=True)]
    good, bad = ([outcome for label, outcome in outcomes if label == side] for side in (False, True))
    alarms, caught = (sum(one in ("wrong", "suspect") for one in some) for some in (good, bad))
    accuracy = f", balanced accuracy {(caught / len(bad) + 1 - alarms / len(good)) / 2:.1%}" if bad else ""
    print(
        f"{name}: caught {caught} of {len(bad)}, false alarms {alarms} of {len(good)}{accuracy}; "
        f"faithful and called wrong {good.count('wrong')}; unverified {(good + bad).count('unverified')}",
        flush=True,
    )
    for unfaithful in (2, 25) if name == "ragtruth-qa" else ():
        draw = random.Random(0)
        runs = [_run(draw.sample(bad, unfaithful) + draw.sample(good, 100 - unfaithful)) for _ in range(_RUNS)]
        shares = ", ".join(f"{runs.count(one) / _RUNS:.0%} {one}" for one in ("passed", "undecided", "failed"))
        print(f"  runs of 100 with {unfaithful} unfaithful: {shares}", flush=True)


def _run(outcomes: Sequence[Outcome]) -> str:
    answers = [
        CaseResult("", str(at), "", "", "", outcome, False, "", "", case_key=str(at), answerable=True)
        for at, outcome in enumerate(outcomes)
    ]
    return gate(answers, RecordedSettings(kind="recorded", file="answers.jsonl"), None, whole=True).result


def speed(data: Path, workspace: Workspace) -> None:
    """Each side is loaded before it is timed. Memory is read before the peer is loaded."""
    answers = random.Random(0).sample(list(answers_of(data, SETS[0], tuning=False)), _TIMED + 1)
    judged([answers.pop()], workspace)

    def seconds(work: Any) -> float:
        started = time.process_time()
        work()
        return time.process_time() - started

    first, second = (seconds(lambda: judged(answers, workspace)) for _ in range(2))
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    found = zip(answers, judged(answers, workspace), strict=True)
    pairs = [{"text": one.sources[0], "text_pair": claim.text} for one, own in found for claim in own.claims]
    import transformers

    peer = transformers.pipeline(
        "text-classification", DEFAULT_MODEL.name, revision=DEFAULT_MODEL.revision, dtype="float32"
    )
    plain = seconds(lambda: peer(pairs, truncation=True, max_length=512))
    print(f"{len(pairs)} claims: {len(pairs) / first:.1f} a CPU second, {plain / first:.1f} times the plain pipeline")
    print(f"A second run takes 1/{first / second:.0f} of the time. Peak memory is {memory:.2f} GB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--only", choices=SETS, action="append")
    parser.add_argument("--workspace", type=Path, help="one whose [judge] and cache to use")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "core.toml").write_text('[judge]\nkind = "model"\n')
        workspace = Workspace.at(given.workspace or Path(scratch))
        for name in () if given.speed else given.only or SETS:
            measure(name, list(answers_of(given.data, name, tuning=given.tuning)), workspace)
        if given.speed:
            speed(given.data, workspace)


if __name__ == "__main__":
    main()
