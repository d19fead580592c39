"""Measures the platform on all of WordNet's nouns, and prints each figure against its target.

    python benchmarks/scale.py WORDNET_FOLDER

Times are CPU seconds, which other work on the machine disturbs least. Exits 1 if a target is missed.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from core_runtime import ChatRuntime
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import IS_A
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.release_format.release import open_live
from core_runtime.workspace.paths import Workspace

_COLD_RUNS, _ROUNDS, _PROMPTS = 5, 5, 40


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    target: float | None = None
    detail: str = ""

    @property
    def missed(self) -> bool:
        return self.target is not None and self.value > self.target

    def line(self) -> str:
        verdict = f"{'MISSED' if self.missed else 'ok'}, at most {self.target:g}" if self.target else "no target"
        return f"{self.name:<42}{self.value:>8.2f} {self.unit:<3} {verdict:<22}{self.detail}"


def core(*arguments: str | Path, tree: Path | None = None) -> Cost:
    """What one command costs in a new process. `tree` is another version's source, to run in place of this one."""
    command = [sys.executable, "-c", "from core_pipelines.cli import main; main()", *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd=tree)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"core {' '.join(command[3:])} failed:\n{output.read()[-4000:]}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss * unit / 1e6)


def import_and_ratify(database: Path, workspace: Path) -> Cost:
    core("init", workspace, "--bare")
    first, second = core("-C", workspace, "import", database, "--id", "wordnet"), core("-C", workspace, "ratify")
    return Cost(first.cpu + second.cpu, first.wall + second.wall, max(first.megabytes, second.megabytes))


def write_tenth(database: Path, folder: Path) -> None:
    """A database of a tenth of the synsets, drawn at random, each with its hypernyms."""
    lines = {line[:8]: line for line in (database / "data.noun").read_text("utf-8").splitlines() if line[0] != " "}
    kept: set[str] = set()
    pending = random.Random(0).sample(sorted(lines), len(lines))
    while len(kept) < len(lines) / 10:
        if (offset := pending.pop()) not in kept:
            kept.add(offset)
            fields = lines[offset].partition("|")[0].split()
            pending += [fields[at + 1] for at, field in enumerate(fields) if field in ("@", "@i")]
    index = (database / "index.noun").read_text("utf-8").splitlines()
    folder.mkdir()
    (folder / "data.noun").write_text("\n".join(lines[offset] for offset in sorted(kept)), "utf-8")
    (folder / "index.noun").write_text("\n".join(line for line in index if not kept.isdisjoint(line.split())), "utf-8")


def prompts(workspace: Path) -> dict[str, list[str]]:
    """The same kinds of question for any workspace, about entries drawn at random."""
    knowledge, draw = Knowledge(open_live(Workspace.at(workspace)).packs.of(KNOWLEDGE)), random.Random(0)
    lemmas = [sense.lemma for sense in knowledge.senses if sense.pos in (None, "noun")]
    terms = draw.choices(lemmas, k=_PROMPTS * _ROUNDS)
    kinds = draw.choices([fact for fact in knowledge.facts if fact.relation is IS_A], k=len(terms))
    return {
        "definition": [f"What is {term}?" for term in terms],
        "narrative": [f"Tell me about {term}." for term in terms],
        "is-a": [f"Is “{fact.subject.lemma}” a kind of “{fact.object.lemma}”?" for fact in kinds],
        "comparison": [f"Compare “{fact.subject.lemma}” and “{fact.object.lemma}”." for fact in kinds],
        "misspelling": [f"What is {term[:2]}q{term[2:]}?" for term in terms],
    }


def seconds_per_turn(runtime: ChatRuntime, asked: Sequence[str]) -> float:
    start = time.process_time()
    for prompt in asked:
        runtime.new_conversation().chat(prompt)
    return (time.process_time() - start) / len(asked)


def warm_turns(large: Path, starter: Path) -> Iterator[Figure]:
    """The two workspaces take turns, so that a busy spell falls on both."""
    sides = [(ChatRuntime.open(workspace), prompts(workspace)) for workspace in (large, starter)]
    for kind in sides[0][1]:
        for runtime, asked in sides:
            runtime.new_conversation().chat(asked[kind][0])
        rounds = [
            [seconds_per_turn(runtime, asked[kind][at::_ROUNDS]) for runtime, asked in sides] for at in range(_ROUNDS)
        ]
        ours, theirs = (1000 * fmean(times) for times in zip(*rounds, strict=True))
        yield Figure(f"warm turn over the starter's: {kind}", ours / theirs, "x", 3, f"{ours:.2f} ms, {theirs:.2f} ms")


def cold_ask(name: str, workspace: Path, prompt: str) -> Figure:
    costs = [core("-C", workspace, "ask", prompt) for _ in range(_COLD_RUNS)]
    return Figure(name, median(cost.cpu for cost in costs), "s", 2, f"wall {median(cost.wall for cost in costs):.2f} s")


def figures(database: Path, scratch: Path) -> Iterator[Figure]:
    large, starter = scratch / "large", scratch / "starter"
    whole = import_and_ratify(database, large)
    yield Figure("import and ratify", whole.cpu, "s", 90, f"wall {whole.wall:.1f} s")
    yield Figure("import and ratify, peak memory", whole.megabytes / 1000, "GB", 2)
    write_tenth(database, scratch / "tenth")
    tenth = import_and_ratify(scratch / "tenth", scratch / "small")
    yield Figure("ten times the entries, time", whole.cpu / tenth.cpu, "x", 12, f"a tenth takes {tenth.cpu:.1f} s")
    yield Figure("ten times the entries, memory", whole.megabytes / tenth.megabytes, "x", 12)
    run = core("-C", large, "run")
    yield Figure("run and promote", run.cpu, "s", None, f"wall {run.wall:.1f} s, {run.megabytes / 1000:.2f} GB")
    yield cold_ask("cold ask: definition", large, "What is a weir?")
    yield cold_ask("cold ask: is-a", large, "Is a dog an animal?")
    yield cold_ask("cold ask: misspelling", large, "What is a lantren?")
    core("init", starter)
    core("-C", starter, "run")
    yield from warm_turns(large, starter)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="the folder that holds data.noun and index.noun")
    database = parser.parse_args().folder.resolve()
    if not all((database / name).is_file() for name in ("data.noun", "index.noun")):
        parser.error(f"{database} does not hold data.noun and index.noun")
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for figure in figures(database, Path(scratch)):
            print(figure.line(), flush=True)
            missed |= figure.missed
    sys.exit(missed)


if __name__ == "__main__":
    main()
