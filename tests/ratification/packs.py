"""Packs for the tests of gates and lanes: the starter ones with changes, and small knowledge packs."""

import json
from functools import cache
from pathlib import Path

from core_runtime.packs.families import FAMILIES, KNOWLEDGE
from core_runtime.packs.loader import build_pack
from core_runtime.packs.pack_set import PackSet
from core_runtime.ratification import ratifier
from core_runtime.ratification.gates import gates_of

CHECKOUT = Path(__file__).parents[2]
ANIMALS = [
    {"id": lemma, "lemma": lemma, "noun_class": "count", "gloss": gloss}
    for lemma, gloss in (
        ("animal", "a living thing that feeds and moves"),
        ("mammal", "an animal that suckles its young"),
        ("fish", "an animal with gills"),
        ("whale", "a large mammal of the sea"),
    )
]


@cache
def starter_packs():
    return PackSet.from_sources(CHECKOUT / "packs")


def starter(pack_id, **changes):
    """A starter pack, with some keys replaced."""
    pack = next(pack for pack in starter_packs() if pack.id == pack_id)
    return build_pack(pack.family, {**pack.header, **changes}) if changes else pack


def fact(claim, **more):
    """A row from "subject relation object"."""
    return dict(zip(("subject", "relation", "object"), claim.split(), strict=True)) | more


def knowledge(*facts, pack_id="animals", entries=ANIMALS, **manifest):
    header = {"pack_id": pack_id, "source": "a field guide", "description": "For tests."} | manifest
    return build_pack(
        KNOWLEDGE, header, **{key: rows for key, rows in (("entries", entries), ("facts", facts)) if rows}
    )


def write_knowledge(workspace, pack):
    folder = workspace.packs / "knowledge" / pack.id
    folder.mkdir(parents=True)
    (folder / "manifest.json").write_text(json.dumps(pack.header))
    for name, rows in pack.content.items():
        (folder / name).write_bytes(rows)


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def ratify(packs):
    """Put packs of one family through the built-in gates."""
    return ratifier.ratify(packs, gates_of(packs[0].family))


def ratify_family(workspace, family):
    found, malformed = ratifier.ratify_family(workspace, family, gates_of(family))
    if malformed:
        raise family.error(malformed[0].fault)
    return found


def ratify_all(workspace):
    """Every pack's report, by id."""
    return {one.pack.id: one.report for family in FAMILIES.values() for one in ratify_family(workspace, family)}


def files_under(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
