"""Runtimes over packs made in memory, beside the starter's axis packs."""

from functools import cache
from pathlib import Path

from core_runtime import ChatRuntime, RuntimeConfig
from core_runtime.assistant.conversation.mount import Mounter
from core_runtime.packs.families import FAMILIES, KNOWLEDGE
from core_runtime.packs.loader import build_pack
from core_runtime.packs.pack_set import PackSet

ROOT = Path(__file__).parents[1]
TAG = " pack-grounded (terms)."
RELATIONS = {
    "causes": {"wording": "causes", "causal": True},
    "requires": {"wording": "requires", "transitive": True},
    "depends_on": {"wording": "depends on"},
    "made_of": {"wording": "is made of"},
    "can_carry": {"wording": "can carry"},
    "holds": {"wording": "holds"},
}


def entry(lemma, gloss=None, **fields):
    return {"id": lemma, "lemma": lemma, "gloss": gloss, **fields}


def fact(subject, relation, target, **fields):
    return {"subject": subject, "relation": relation, "object": target, **fields}


def passage(title, text, **fields):
    return {"id": title.lower(), "title": title, "text": text, **fields}


def label(prompt, answered_by, **fields):
    return {"prompt": prompt, "answered_by": answered_by, **fields}


def knowledge(*rows, pack_id="terms", **manifest):
    """A knowledge pack of entries, facts, passages and labels, given in any order."""
    header = {"pack_id": pack_id, "source": "A handbook", "relations": RELATIONS, **manifest}
    kinds = {"entries": "lemma", "facts": "relation", "passages": "title", "labels": "prompt"}
    return build_pack(KNOWLEDGE, header, **{name: [row for row in rows if key in row] for name, key in kinds.items()})


def axis(family, **fields):
    """A pack of another family, with the id `custom`."""
    return build_pack(FAMILIES[family], {"pack_id": "custom", **fields})


@cache
def starter_packs():
    return PackSet.from_sources(ROOT / "packs")


def runtime(*packs, **config):
    """A conversation that knows only these packs. An axis pack among them is mounted."""
    axes = [pack for pack in starter_packs() if pack.family is not KNOWLEDGE]
    chosen = {pack.family.config_key: pack.id for pack in packs if pack.family.config_key}
    return ChatRuntime(Mounter(PackSet([*axes, *packs], "a test")).mount(RuntimeConfig(**chosen | config)))


@cache
def _starter_mounter():
    return Mounter(starter_packs())


def starter(**config):
    """A conversation with the starter's knowledge."""
    return ChatRuntime(_starter_mounter().mount(RuntimeConfig(**config)))


def said(conversation, prompt):
    """The surface, less the provenance tag of the default pack."""
    return conversation.respond(prompt).removesuffix(TAG)


RIVERS = knowledge(
    entry("weir", "a low dam built across a river", semantic_domains=["rivers", "engineering"]),
    entry("dam", "a barrier that holds back water", examples=["Hoover Dam", "Aswan High Dam"]),
    entry("barrier", "a thing that blocks the way"),
    entry("boat", "a small vessel"),
    entry("water", "a clear liquid", noun_class="mass"),
    entry("rain", "water that falls from clouds", noun_class="mass"),
    entry("flood", "an overflow of water", noun_class="count"),
    entry("concrete", "a building material", noun_class="mass"),
    entry("rapids", "stretches of fast water", noun_class="plural"),
    entry("moor", "To tie up a boat.", pos="verb", steps=["Slow down!", "Throw a\nline;", "Tie it off."]),
    entry("navigable", "deep enough for boats", pos="adjective"),
    fact("weir", "is_a", "dam"),
    fact("dam", "is_a", "barrier"),
    fact("barrier", "disjoint_with", "boat"),
    fact("rain", "causes", "flood", reason="the ground cannot soak it all up"),
    fact("boat", "causes", "flood", negated=True, reason="it displaces too little"),
    fact("dam", "holds", "water"),
    fact("dam", "made_of", "concrete"),
    fact("dam", "made_of", "water", negated=True),
    fact("rapids", "depends_on", "concrete", negated=True),
    fact("rain", "can_carry", "boat", negated=True),
)
