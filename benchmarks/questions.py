"""Measures how freely worded questions are met, beside plain BM25 and the plain encoder.

    python benchmarks/questions.py documents PAGES QUESTIONS.jsonl [--encoder NAME]
    python benchmarks/questions.py faq FOLDER [--encoder NAME]

A question about documents names a `term`, or text that the right passage `contains`. An FAQ's folder holds faq.csv,
labels.csv and test.csv. The baselines need `pip install bm25s`.
"""

import argparse
import csv
import json
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from plain_search import PlainSearch

from core_pipelines.reply_text import marked_text
from core_pipelines.scaffold import init_workspace
from core_runtime import ChatRuntime, RuntimeConfig
from core_runtime.assistant.conversation import offers
from core_runtime.assistant.conversation.mount import Mounter
from core_runtime.assistant.english.terms import term_key
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.assistant.matching import highlight
from core_runtime.importing import import_glossary
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.pack_set import PackSet
from core_runtime.ratification.gates import gates_of
from core_runtime.ratification.ratifier import ratify
from core_runtime.ratification.thresholds import THRESHOLDS, Round, Trial, choose, cuts
from core_runtime.text.tokens import words_of

MAX_WRONG = 0.05


def ratified(source, encoder, **options):
    """The mount of a bare workspace that holds the source, and the pack's ratification."""
    with tempfile.TemporaryDirectory() as folder:
        workspace = init_workspace(Path(folder) / "workspace", bare=True)
        import_glossary(workspace, source, "pack", encoder=encoder, no_encoder=not encoder, **options)
        packs = PackSet.from_sources(workspace.packs)
    [done] = ratify(packs.of(KNOWLEDGE), gates_of(KNOWLEDGE))
    assert done.report.ratified, done.report.failure_reasons
    axes = [pack for pack in packs if pack.family is not KNOWLEDGE]
    return Mounter(PackSet([*axes, done.pack], "the benchmark")).mount(RuntimeConfig()), done


def holds(question, text):
    spans = question["expect"].get("contains", ())
    return bool(spans) and all(" ".join(words_of(span)) in " ".join(words_of(text)) for span in spans)


def is_right(question, row):
    if "term" not in question:
        return holds(question, row.text)
    entry = row.entry if isinstance(row, Passage) else row
    if not (question["term"] and isinstance(entry, Sense)):
        return False
    if question["term"].startswith("(domain) "):
        return term_key(question["term"].removeprefix("(domain) ")) in map(term_key, entry.domains)
    return any(
        term_key(name) in map(term_key, entry.names) for name in (question["term"], question["term"].split(" (")[0])
    )


def documents(source, questions, encoder, show):
    mount, done = ratified(source, encoder)
    plain, counts = PlainSearch(done.pack), Counter()
    asked, marked = list(map(json.loads, questions.read_text("utf-8").splitlines())), []
    for question in asked:
        conversation = ChatRuntime(mount)
        for prompt in (*question.get("setup", ()), question["prompt"]):
            response = conversation.chat(prompt)
        named = [mount.knowledge.row(one.id) for one in (*response.evidence, *response.offers)]
        met = any(is_right(question, row) for row in named if row)
        outcome = ("exact" if met else "wrong") if not response.refusal else "offered" if met else "missed"
        if not (question.get("term") or question.get("expect", {}).get("contains")):
            counts["wrong" if outcome == "wrong" else "unanswerable"] += 1
        else:
            counts.update(["answerable", outcome])
            if "term" not in question:
                marked.append(holds(question, marked_text(response.offers[0]) if response.offers else response.surface))
            top = [mount.knowledge.row(f"pack:{name}") for name, _ in plain.top(question["prompt"], 3)]
            counts["plain"] += any(is_right(question, row) for row in top)
        if show:
            print(f"{outcome:8}{question['prompt']!r}: {response.surface[:300]!r}")
    met, total = counts["exact"] + counts["offered"], counts["answerable"]
    print(f"CORE: {met}/{total} = {met / total:.1%} answered or in the first three offers; {dict(counts)}")
    print(f"{plain.name}: {counts['plain'] / total:.1%} in the first three")
    if marked:
        for name, part in (("odd, tuned on", marked[::2]), ("even, held out", marked[1::2]), ("all", marked)):
            print(f"In the first offer's marked text, or the exact answer ({name}): {sum(part)}/{len(part)}")
    print(f"A turn takes {marking_cost(mount, asked):.2f} times as long as with no marking")


def marking_cost(mount, asked, rounds=7):
    """The ratio of the median rounds, taken by turns. Each round cuts its passages into sentences afresh."""

    def seconds():
        highlight._sentences.cache_clear()
        start = time.process_time()
        for question in asked:
            ChatRuntime(mount).chat(question["prompt"])
        return time.process_time() - start

    with_marks, without = [], []
    for _ in range(rounds):
        with_marks.append(seconds())
        with patch.object(offers, "_marked", lambda _mount, _prompt, row: offers.offer_of(row)):
            without.append(seconds())
    return statistics.median(with_marks) / statistics.median(without)


def faq(folder, encoder):
    mount, done = ratified(folder / "faq.csv", encoder, labels=folder / "labels.csv", max_wrong=MAX_WRONG)
    labels, tests = (
        list(csv.DictReader((folder / name).open(encoding="utf-8"))) for name in ("labels.csv", "test.csv")
    )
    print(done.report.match_licence.describe())
    responses = [ChatRuntime(mount).chat(row["prompt"]) for row in tests]
    served = [
        None if one.refusal else one.evidence[0].id.removeprefix("pack:") if one.evidence else "?" for one in responses
    ]
    found = [[one.id for one in (*response.evidence, *response.offers)] for response in responses]
    _summarise(
        "CORE", tests, served, [f"pack:{row['answered_by']}" in ids for row, ids in zip(tests, found, strict=True)]
    )

    plain = PlainSearch(done.pack)
    ranked = [plain.top(row["prompt"], 3) for row in (*labels, *tests)]
    gaps = [float(top[0][1] - top[1][1]) if top[1:] else 0 for top in ranked]
    # The thresholds are fixed, so a baseline's margins are scaled until a twentieth of the labels lie beyond them.
    scale = THRESHOLDS.stop / statistics.quantiles(gaps[: len(labels)], n=20)[-1]
    margins = [round(scale * gap) for gap in gaps]
    wrong = [not top or top[0][0] != row["answered_by"] for top, row in zip(ranked, labels, strict=False)]
    fared = cuts(map(Trial, margins, wrong))
    choice = choose([Round(cuts([]), fared)], fared, MAX_WRONG)
    held_out = list(zip(ranked, margins, strict=True))[len(labels) :]
    served = [top[0][0] if choice.passed and margin > choice.cut.threshold else None for top, margin in held_out]
    _summarise(
        plain.name,
        tests,
        served,
        [row["answered_by"] in dict(top) for row, (top, _) in zip(tests, held_out, strict=True)],
    )


def _summarise(name, tests, served, in_three):
    answerable = [at for at, row in enumerate(tests) if row["answered_by"]]
    given = [at for at, answer in enumerate(served) if answer]
    wrong = sum(served[at] != tests[at]["answered_by"] for at in given)
    print(
        f"{name}: {len({*given} & {*answerable}) / len(answerable):.1%} of answerable questions served, "
        f"{wrong}/{len(given)} = {wrong / max(len(given), 1):.1%} of those served wrong, "
        f"{sum(in_three[at] for at in answerable) / len(answerable):.1%} answered or in the first three"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=("documents", "faq"))
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--encoder")
    parser.add_argument("--show", action="store_true", help="print each reply")
    given = parser.parse_args()
    if given.kind == "faq":
        faq(*given.paths, given.encoder)
    else:
        documents(*given.paths, given.encoder, given.show)
