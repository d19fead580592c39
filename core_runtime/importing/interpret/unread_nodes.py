"""Finds the text of a JSON or YAML tree that a reader did not take from it."""

from collections import Counter
from collections.abc import Iterable, Iterator

from core_runtime.importing.interpret.items import Fields, texts_in
from core_runtime.importing.interpret.objects import is_other_language
from core_runtime.importing.interpret.tree_rows import CONTAINERS
from core_runtime.importing.parse.grid import FOREIGN, KEY, UNUSED
from core_runtime.importing.parse.markup import header_key
from core_runtime.importing.parse.tree import List, Scalar, Tree
from core_runtime.importing.records import LeftOut, Options


def unread(tree: Tree, fields: Iterable[Fields], others: Iterable[str], options: Options) -> list[LeftOut]:
    """The keys and values that are neither in `fields` nor among `others`, the further texts that were taken."""
    taken, names = Counter(others), set[str]()
    for name, value in (field for each in fields for field in each):
        names.add(header_key(name))
        taken.update(texts_in(value))
    left_out = []
    # Where a translation is spelled like the text that was taken, it is the translation that is left out.
    for scalar, is_key, foreign in sorted(_scalars(tree, False, options), key=lambda found: found[2]):
        if is_key and not foreign and ((key := scalar.folded) in names or key in CONTAINERS):
            continue
        if taken[scalar.text] > 0:
            taken[scalar.text] -= 1
        elif scalar.text.strip():
            heads = is_key or (not foreign and scalar.folded in names)
            reason = KEY if heads else FOREIGN if foreign else UNUSED
            left_out.append(LeftOut(scalar.line, scalar.text, reason))
    return left_out


def _scalars(node: Tree, foreign: bool, options: Options) -> Iterator[tuple[Scalar, bool, bool]]:
    """Each scalar, with whether it is a key and whether it stands under another language."""
    if isinstance(node, Scalar):
        yield node, False, foreign
    elif isinstance(node, List):
        for member in node.members:
            yield from _scalars(member, foreign, options)
    else:
        for key, value in node.pairs:
            abroad = foreign or is_other_language(key, node, options)
            yield key, True, abroad
            yield from _scalars(value, abroad, options)
