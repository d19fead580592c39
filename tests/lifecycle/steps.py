"""What a user does to a workspace, for the tests of releases, runs and pipelines."""

import json
import shutil
from dataclasses import replace
from itertools import islice

from core_runtime.evaluation.lanes import LANES
from core_runtime.lifecycle import Run
from core_runtime.packs.families import FAMILIES
from core_runtime.warehouse.query import query


def capped(makes):
    return lambda context: islice(makes(context), 8)


def slim(workspace, monkeypatch):
    """Drop the packs that only widen the grids, and have each lane in this process make only a few cases."""
    for name, lane in list(LANES.items()):
        monkeypatch.setitem(LANES, name, replace(lane, makes=lane.makes and capped(lane.makes)))
    shutil.rmtree(workspace.cases, ignore_errors=True)
    for family in ("identity", "rhetorical_style"):
        for path in (workspace.packs / family).iterdir():
            if not path.name.startswith("default_"):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
    return workspace


def edit_register(workspace, pack_id="terse_v1", **changes):
    """Change keys of a register. Returns a function that puts the file back."""
    path = workspace.packs / "register" / f"{pack_id}.json"
    before = path.read_text()

    def save(text):
        scratch = path.with_name(".saving")
        scratch.write_text(text)
        scratch.replace(path)

    save(json.dumps(json.loads(before) | changes))
    return lambda: save(before)


def turn_knobs_off(workspace):
    return edit_register(workspace, realizer_overrides={})


def write_pack(workspace, pack):
    """Save a knowledge pack that was built in memory."""
    folder = workspace.packs / "knowledge" / pack.id
    folder.mkdir(parents=True)
    (folder / "manifest.json").write_text(json.dumps(pack.header))
    for name, content in pack.content.items():
        (folder / name).write_bytes(content)


def write_case(workspace, lane, **expect):
    (workspace.cases / lane).mkdir(parents=True, exist_ok=True)
    case = {"id": "one", "prompt": "What is a zzyzx?", "expect": expect}
    (workspace.cases / lane / "cases.jsonl").write_text(json.dumps(case) + "\n")


def ratify(workspace):
    with Run(workspace, "test") as run:
        for family in FAMILIES.values():
            run.ratify(family)
    return run


def evaluate(workspace, scope="full", skip=()):
    with Run(workspace, "test", scope=scope) as run:
        for family in FAMILIES.values():
            run.ratify(family)
        for name in run.lane_names():
            if name not in skip:
                run.lane(name)
    return run


def promote(workspace, **options):
    with Run(workspace, "test", **options) as run:
        return run.promote()


def release(workspace):
    evaluate(workspace)
    return promote(workspace)


def select(workspace, sql):
    return query(workspace, sql)[1]
