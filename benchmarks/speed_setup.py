"""The workspaces that the speed benchmark measures on."""

import compileall
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cached_property
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from scale import core

from core_runtime.assistant.english.lexicon import FUNCTION_WORDS, table

STARTER_ENTRIES = Path("packs/knowledge/en_core_cognition_v1/entries.jsonl")
RELEASED = "d7c30fe"
_TERMS = 5000


class Measured(NamedTuple):
    value: float
    detail: str


def slowdown(pairs: Sequence[Sequence[float]], what: str) -> Measured:
    """Each pair is the released commit's seconds and then this one's, taken one after the other."""
    old, new = map(median, zip(*pairs, strict=True))
    ratio = median(ours / theirs for theirs, ours in pairs)
    return Measured(ratio, f"{new:.2f} s against {old:.2f} s; median of {len(pairs)} {what}")


def read_rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def json_lines(rows: list[dict[str, Any]]) -> str:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


class Setup:
    """Makes each workspace when a row first needs it. `peer` is the interpreter that has Inspect AI."""

    def __init__(self, scratch: Path, peer: Path) -> None:
        self.scratch, self.peer = scratch, peer

    @cached_property
    def released(self) -> Path:
        """The source of the commit that speeds are compared with, from this clone's history."""
        folder, archive = self.scratch / "released", self.scratch / "released.tar"
        if subprocess.run(["git", "archive", "--output", archive, RELEASED], cwd=Path(__file__).parents[1]).returncode:
            sys.exit(f"This clone lacks commit {RELEASED}. Run `git fetch --unshallow`.")
        shutil.unpack_archive(archive, folder)
        compileall.compile_dir(folder, quiet=1)
        return folder

    @property
    def trees(self) -> tuple[Path, Path]:
        """The released commit's source, and this one's."""
        return self.released, Path(__file__).absolute().parents[1]

    @cached_property
    def starters(self) -> list[tuple[Path, Path]]:
        """For each tree, a starter workspace that it has run, and the tree."""
        sides = [(self.new_workspace(tree=tree), tree) for tree in self.trees]
        for workspace, tree in sides:
            core("-C", workspace, "run", tree=tree)
        return sides

    def peer_rate(self, samples: list[tuple[str, str]], *url: str) -> tuple[str, float]:
        """Inspect's version and its samples a CPU second, with no model or with the endpoint at `url`."""
        home = self.scratch / "peer"
        home.mkdir(exist_ok=True)
        # With no variable of ours, Inspect has no key, hook or telemetry, and keeps its files in the scratch folder.
        done = subprocess.run(
            [self.peer, Path(__file__).absolute().with_name("speed_peer.py"), *url],
            input=json.dumps(samples),
            stdout=subprocess.PIPE,
            text=True,
            cwd=home,
            env={"HOME": str(home), "PATH": os.defpath},
            check=True,
        )
        found = json.loads(done.stdout)
        return found["version"], len(samples) / found["cpu_seconds"]

    def new_workspace(self, *options: str, tree: Path | None = None) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        core("init", folder, *options, tree=tree)
        return folder

    @cached_property
    def entries(self) -> list[dict[str, Any]]:
        """Distinct terms, each an adjective before a starter noun, with that noun's class, gloss and domains."""
        starter = read_rows(self.new_workspace() / STARTER_ENTRIES)
        nouns = [row for row in starter if row.get("pos") == "noun" and "gloss" in row]
        adjectives = sorted(word for word in table("adjectives") - FUNCTION_WORDS if word.isalpha())
        pairs = random.Random(0).sample(list(product(adjectives, nouns)), _TERMS)
        terms = {f"{adjective} {noun['lemma']}": noun for adjective, noun in pairs}
        kept = ("pos", "noun_class", "gloss", "semantic_domains")
        return [
            {"id": f"term{at}", "lemma": lemma} | {key: noun[key] for key in kept if key in noun}
            for at, (lemma, noun) in enumerate(terms.items())
        ]

    @cached_property
    def glossary(self) -> Path:
        """A workspace whose live release holds `entries` and no other knowledge. The released commit made it."""
        workspace = self.new_workspace("--bare", tree=self.released)
        pack = workspace / "packs" / "knowledge" / "generated"
        pack.mkdir(parents=True)
        manifest = {"pack_id": pack.name, "version": 1, "source": "the speed benchmark"}
        (pack / "manifest.json").write_text(json.dumps(manifest), "utf-8")
        (pack / "entries.jsonl").write_text(json_lines(self.entries), "utf-8")
        for command in ("test", "promote"):
            core("-C", workspace, command, tree=self.released)
        return workspace
