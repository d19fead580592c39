"""The search for conflicts against its targets: `python benchmarks/conflicts.py DATA [--passages N] [--judge]`.

DATA holds the public sets. All of `planted/` is model-written: `tts/` quotes the TTS handbook (CC0), and `agency/` has
pages of its own. Each planted conflict or decoy is added alone to its handbook, which is imported again. `pairs.jsonl`
has sentences that differ in one value under two headings, half of them rightly.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.importing.importer import Options, import_source
from core_runtime.judging.judges import open_judge
from core_runtime.judging.rival_sentences import judged_conflicts
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.loader import build_pack, load_pack
from core_runtime.statements.search import search
from core_runtime.text.sentences import sentences_of
from core_runtime.workspace.paths import MARKER, Workspace

PLANTED = Path(__file__).parent / "planted"
FILES = ("conflicts.jsonl", "decoys.jsonl")
GLOSSARIES = {
    "infobase-csv/glossary.csv": Options(term="name_en", definition="def_en"),
    "gsq-commodities-skos/geo-commodities.ttl": Options(),
    "plant-ontology-obo/po.obo": Options(),
    "glosario-yaml/glossary.yml": Options(),
    "cncf-markdown/terms": Options(),
    "nasa-acronyms-json/acronyms_earthdata.json": Options(),
}


def rows_of(*packs):
    knowledge = Knowledge(packs)
    return [*knowledge.passages, *knowledge.senses]


def imported(source, options, pack_id="handbook"):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / MARKER).touch()
        import_source(workspace := Workspace(Path(folder)), source, pack_id, options)
        return load_pack(workspace.packs / KNOWLEDGE.name / pack_id, KNOWLEDGE)


def unplanted(name, rows, judge=None):
    """Every conflict counts as not real. Returns whether the targets are met."""
    found = list(
        {one.id: one for one in (*(judged_conflicts(rows, judge) if judge else ()), *search(rows).conflicts)}.values()
    )
    sentences = sum(1 for row in rows for _ in sentences_of(row.text))
    blocking, rate = sum(one.blocks for one in found), 1000 * len(found) / sentences
    print(f"{name}: {blocking} blocking, {len(found)} listed in {sentences:,} sentences ({rate:.1f} in 1,000)")
    return not blocking and rate <= 5


def planted(pages, rows, file, judge):
    """Each line of the file, with whether it was blocked and whether it was found at all."""
    before = search(rows)
    known = {one.id for one in before.conflicts}
    for plant in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        with tempfile.TemporaryDirectory() as folder:
            page, source = Path(folder, pages.name, plant["file"]), pages / plant["file"]
            page.parent.mkdir()
            old = source.read_text(encoding="utf-8") + "\n\n" if source.exists() else ""
            page.write_text(f"{old}{plant['append']}\n", encoding="utf-8")
            edited = rows_of(imported(page.parent, Options(kind="documents")))
        others = [row for row in rows if row.source.partition("#")[0] != f"{pages.name}/{page.name}"]
        new = [one for one in search(others + edited, before.memory).conflicts if one.id not in known]
        found = [one for one in new if any(_is_in(side.text, plant["append"]) for side in one.sides)]
        if judge and not found:
            judged = judged_conflicts(others + edited, judge)
            found = [one for one in judged if any(_is_in(side.text, plant["append"]) for side in one.sides)]
        yield plant, any(one.blocks for one in found), bool(found)


def handbook(name, pages, rows, judge):
    """Returns whether the targets are met."""
    is_quiet = unplanted(name, rows, judge)
    found, decoys = (list(planted(pages, rows, PLANTED / name / file, judge)) for file in FILES)
    for what, some in (
        ("planted", found),
        ("reworded", [one for one in found if one[0]["reworded"]]),
        ("decoys", decoys),
    ):
        print(f"  {what}: {sum(one[1] for one in some)} blocked, {sum(one[2] for one in some)} found, of {len(some)}")
    is_keen = all(sum(one[at] for one in found) >= share * len(found) for at, share in ((1, 0.6), (2, 0.85)))
    return is_quiet and is_keen and not any(one[1] for one in decoys)


def pairs():
    counts = Counter()
    for pair in map(json.loads, (PLANTED / "pairs.jsonl").read_text(encoding="utf-8").splitlines()):
        sides = [(name, *pair[name]["headings"], pair[name]["text"]) for name in "ab"]
        passages = [
            {"id": name, "headings": above, "title": title, "text": text} for name, *above, title, text in sides
        ]
        found = search(rows_of(build_pack(KNOWLEDGE, {"pack_id": "pair"}, passages=passages))).conflicts
        counts[
            pair["conflict"], "blocked" if any(one.blocks for one in found) else "listed" if found else "passed"
        ] += 1
    for name, is_real in (("conflict", True), ("are about two things", False)):
        print(
            f"Pairs that {name}:", ", ".join(f"{counts[is_real, one]} {one}" for one in ("blocked", "listed", "passed"))
        )


def _is_in(text, markdown):
    return set(re.findall(r"\w+", text)) <= set(re.findall(r"\w+", markdown))


def copies(rows, count):
    """Copies of the handbook, each with a third of its long words respelt, and its figures drawn anew."""
    draw = random.Random(0)
    for at in range(count):
        row, copy = rows[at % len(rows)], at // len(rows)

        def respelt(text, copy=copy):
            ending = "".join(chr(ord("a") + int(digit)) for digit in str(copy))
            text = re.sub(r"[a-z]{5,}", lambda word: word[0] + ending * ((len(word[0]) + copy) % 3 == 0), text)
            return re.sub(r"\b\d\d?\b(?![.)])", lambda _: str(draw.randrange(2, 99)), text)

        headings = [f"Site {copy}", *map(respelt, row.headings)]
        yield {"id": f"p{at}", "title": respelt(row.title), "headings": headings, "text": respelt(row.text)}


def cost(rows, count):
    passages = list(copies(rows, count))
    start = time.process_time()
    first = search(rows_of(build_pack(KNOWLEDGE, {"pack_id": "large"}, passages=passages)))
    seconds, passages[0]["text"] = time.process_time() - start, "You can request up to 100 hours of sick leave."
    edited = rows_of(build_pack(KNOWLEDGE, {"pack_id": "large"}, passages=passages))
    start = time.process_time()
    again = search(edited, first.memory)
    print(
        f"{count:,} passages: {seconds:.1f} s and {first.pairs_compared:,} pairs. After one edit: "
        f"{time.process_time() - start:.1f} s, {again.pairs_compared:,} pairs, {again.rows_read:,} rows read."
    )
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--passages", type=int, default=100_000, help="The larger size, or 0 to measure no cost.")
    parser.add_argument("--judge", action="store_true", help="Let the judge add to the agency's list.")
    arguments = parser.parse_args()
    pages, agency = arguments.data / "tts-handbook" / "pages", PLANTED / "agency" / "pages"
    rows = rows_of(imported(pages, Options()))
    glossaries = (imported(arguments.data / name, how, f"g{at}") for at, (name, how) in enumerate(GLOSSARIES.items()))
    met = [unplanted("Glossaries", rows_of(*glossaries)), handbook("tts", pages, rows, None)]
    met.append(handbook("agency", agency, rows_of(imported(agency, Options())), arguments.judge and open_judge(None)))
    pairs()
    if arguments.passages:
        smaller, larger = cost(rows, arguments.passages // 10), cost(rows, arguments.passages)
        print(f"Ten times the passages cost {larger / smaller:.1f} times as much.")
        met.append(larger <= 12 * smaller)
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
