"""A shard depends on the glosses that it read, and on no other."""

import json
from dataclasses import replace

from core_runtime.evaluation.case_files import load_cases
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.executors.executor import run_shard
from core_runtime.evaluation.lanes import LANES
from core_runtime.evaluation.shards import shards_of
from core_runtime.packs.canonical import encode
from core_runtime.packs.pack_set import PackSet
from core_runtime.workspace.paths import Workspace
from tests.builders import ROOT
from tests.evaluation.reuse.findings import evaluate, findings, ran
from tests.lifecycle.steps import write_case

ENTRIES = "entries.jsonl"


def reworded(pack, read):
    """The pack with another gloss for each entry that is not among the inputs `read`."""
    if f"knowledge/{pack.id}" in read:
        return pack
    rows = [
        row if f"knowledge/{pack.id}:{row['id']}" in read else row | {"gloss": 'The "other" \\ ones that differ'}
        for row in pack.rows(ENTRIES)
    ]
    content = {ENTRIES: b"".join(encode(row) + b"\n" for row in rows)} if rows else {}
    return replace(pack, content={**pack.content, **content})


def test_no_gloss_that_a_shard_did_not_report_changes_its_result():
    starter = Workspace.at(ROOT)
    packs, rest = PackSet.from_sources(starter.packs), (starter.settings(), load_cases(starter.cases), ROOT)
    context, compared = EvalContext(packs, *rest), 0
    for lane in LANES.values():
        for name, shard in shards_of(lane, context).items():
            if name.startswith(("probes", "replay")) or lane.name.startswith("deduct"):
                continue
            # The second time, every cache that could hide a read is warm.
            cold, warm = (run_shard(lane, shard, context) for _ in range(2))
            assert warm == cold, (lane.name, name)
            other = EvalContext(PackSet((reworded(pack, warm.inputs) for pack in packs), "reworded"), *rest)
            again = run_shard(lane, shards_of(lane, other)[name], other)
            assert (again.score, again.rows) == (warm.score, warm.rows), (lane.name, name)
            compared += 1
    assert compared > 20


def test_rewording_reruns_only_the_shards_that_read_the_gloss(small):
    path = small.packs / "knowledge" / "terms" / ENTRIES
    for lane, prompt, gloss in (("boats", "What is a boat?", "vessel"), ("other", "What is a weir?", "low dam")):
        write_case(small, lane, contains=[gloss])
        cases = small.cases / lane / "cases.jsonl"
        cases.write_text(json.dumps(json.loads(cases.read_text()) | {"prompt": prompt}) + "\n")
    lanes = ["boats", "mine", "other"]
    assert evaluate(small, lanes).passed
    path.write_text(path.read_text().replace("a low dam built", 'a \\"short\\" dam built'))
    run = evaluate(small, lanes)
    # The unknown term of "mine" is searched for, in every gloss.
    assert [step for step, _ in ran(run) if step.startswith("lane")] == ["lane mine", "lane other"]
    assert not run.passed
    assert findings(run) == findings(evaluate(small, lanes, fresh=True))
