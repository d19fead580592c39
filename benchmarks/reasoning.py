"""Scores the deduction arm on four published reasoning sets.

    python benchmarks/reasoning.py FOLDER [--show wrong|unknown|refused] [--set NAME]

FOLDER holds proofwriter/, prontoqa/, neubaroco/ and folio/ as their authors published them; see docs/reasoning.md.
"""

import argparse
import csv
import json
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from core_pipelines.scaffold import init_workspace
from core_runtime import ChatResponse, ChatRuntime, RuntimeConfig

_LABELS = {
    **dict.fromkeys(("A", "True", "entailment"), "entailed"),
    **dict.fromkeys(("B", "False", "contradiction"), "refuted"),
    **dict.fromkeys(("C", "Unknown", "Uncertain", "neutral"), "unknown"),
}
_COLUMNS = ("rows", "answered", "agree", "decided against label", "unknown, names assumption", "unknown, other")


class Problem(NamedTuple):
    id: str
    premises: str
    conclusion: str
    label: str


def _logic_lm(folder: Path) -> Iterator[Problem]:
    classical = folder / "classical_labels.json"
    labels = json.loads(classical.read_text(encoding="utf-8")) if classical.exists() else {}
    for path in sorted(set(folder.glob("*.json")) - {classical}):
        for row in json.loads(path.read_text(encoding="utf-8")):
            conclusion = row["question"].partition("? ")[2]
            yield Problem(row["id"], row["context"], conclusion, labels.get(row["id"], _LABELS[row["answer"]]))


def _neubaroco(folder: Path) -> Iterator[Problem]:
    for path in sorted(folder.glob("*.tsv")):
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                yield Problem(row["ID"], row["premises_en"], row["hypothesis_en"], _LABELS[row["gold"]])


def _folio(folder: Path) -> Iterator[Problem]:
    for path in sorted(folder.glob("*.jsonl")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
            row = json.loads(line)
            premises = "\n".join(premise.strip() for premise in row["premises"])
            yield Problem(str(row.get("example_id", number)), premises + "\n", row["conclusion"], _LABELS[row["label"]])


SETS: dict[str, Callable[[Path], Iterator[Problem]]] = {
    "proofwriter": _logic_lm,
    "prontoqa": _logic_lm,
    "neubaroco": _neubaroco,
    "folio": _folio,
}


def outcome(response: ChatResponse, label: str) -> str:
    """Finding premises inconsistent is an answer, and is scored like a verdict."""
    found = response.verdict or (
        response.refusal_reason if response.refusal_reason == "inconsistent_premises" else None
    )
    if found is None:
        return "refused"
    if found == label:
        return "agree"
    if found != "unknown":
        return "decided against label"
    return "unknown, names assumption" if response.assumptions else "unknown, other"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", choices=SETS, action="append", dest="sets")
    parser.add_argument("--show", choices=("wrong", "unknown", "refused"), help="Print these rows too.")
    arguments = parser.parse_args()
    shown = {"wrong": "decided against label", "unknown": "unknown, other"}.get(arguments.show, arguments.show)
    table = ["| Set | " + " | ".join(_COLUMNS) + " |", "|---" * (len(_COLUMNS) + 1) + "|"]
    with tempfile.TemporaryDirectory() as scratch:
        workspace = init_workspace(Path(scratch), bare=True)
        for name in arguments.sets or SETS:
            # ProofWriter's rules say "someone" of animals too.
            config = RuntimeConfig(draft=True, people_means_anything=name == "proofwriter")
            runtime, counts = ChatRuntime.open(workspace.root, config), Counter[str]()
            for problem in SETS[name](arguments.folder / name):
                prompt = f"{problem.premises} Therefore {problem.conclusion}"
                response = runtime.new_conversation().chat(prompt)
                counts[result := outcome(response, problem.label)] += 1
                if result == shown:
                    print(f"{name} {problem.id} ({problem.label}): {' '.join(prompt.split())}\n    {response.surface}")
            if not (rows := counts.total()):
                parser.error(f"{arguments.folder / name} holds no rows of {name}")
            answered = rows - counts["refused"]
            cells = [name, rows, f"{answered} ({answered / rows:.1%})", *(counts[column] for column in _COLUMNS[2:])]
            table.append("| " + " | ".join(map(str, cells)) + " |")
    print("\n".join(table))


if __name__ == "__main__":
    main()
