"""Finds the entries and the questions in a JSON or YAML tree, whichever of the ordinary shapes it has."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from core_runtime.assistant.english.nouns import is_acronym
from core_runtime.importing.interpret import tree_rows
from core_runtime.importing.interpret.columns import best_for, header, header_score, heads_an_faq, role_of
from core_runtime.importing.interpret.items import Fields, FoundItems, Item
from core_runtime.importing.interpret.objects import (
    FILE_FIELDS,
    METADATA_KEYS,
    SENSES,
    WRAPPERS,
    as_rows,
    by_language,
    fields_of,
    flattened,
    in_language,
    is_language_key,
    is_text,
    is_translation,
    value_of,
)
from core_runtime.importing.interpret.tree_rows import CONTAINERS
from core_runtime.importing.parse.markup import header_key
from core_runtime.importing.parse.tree import List, Map, Scalar, Tree
from core_runtime.importing.records import Damage, Options

_CHILDREN = {
    **dict.fromkeys(("children", "subtypes", "subclasses", "subterms", "kinds", "hyponyms"), "is_a"),
    **dict.fromkeys(("narrower", "narrowerterms", "skos:narrower", "subcategories", "subtopics"), "broader"),
    **dict.fromkeys(("parts", "haspart", "hasparts"), "part_of"),
}
_NO_QUESTIONS = ("meta", "metadata", "@context")
_DEFINED = re.compile(r"([^:\n]{1,80}?)(?::| [-–—=])\s+(.+)", re.DOTALL)


def find_items(tree: Tree, options: Options, asks: tree_rows.Asks | None = None) -> FoundItems:
    """With `asks`, what reads as a question and its answer goes to `questions`, and is no item."""
    finder = _Finder(tree, options, asks)
    if isinstance(tree, Map) and not finder.asks and finder.is_lone_entry(tree):
        finder.entry(tree, Item(tree.line))
    elif not isinstance(tree, Scalar):
        finder.collection(tree, Item(tree.line))
    return finder.found


class _Finder:
    """Walks a tree and collects its items in `found`.

    Each method takes `context`, an item with what the enclosing nodes supply: domains, parent and key.
    """

    def __init__(self, top: Tree, options: Options, asks: tree_rows.Asks | None) -> None:
        self.top, self.options, self.asks = top, options, asks
        self.found, self.untranslated = FoundItems(), f"has no text in the language '{options.language}'"
        if not self._holds_questions(top):
            self.asks = None

    def collection(self, node: Tree, context: Item) -> None:
        if isinstance(node, List):
            self._list(node, context)
        elif isinstance(node, Map):
            self._mapping(node, context)
        elif not context.under and (found := _DEFINED.fullmatch(node.text)):
            self.found.reshaped.append(node.text)
            self._add(replace(context, line=node.line, term=found[1], definition=found[2]))
        elif node.text:
            self._add(replace(context, line=node.line, term=node.text, mention=bool(context.under)))

    def entry(self, node: Map, context: Item) -> None:
        """Add an item for each sense of one object, and then its children."""
        node, foreign = flattened(node, self.options)
        own = [pair for pair in node.pairs if not self._relation(*pair)]
        fields, senses = fields_of(Map(node.line, own), self.options)
        if context.term and any(value and self._is_term_key(name) for name, value in fields):
            aliases = (context.term,) if is_acronym(context.term) and context.term.isalpha() else ()
            context = replace(context, id=context.term, term="", aliases=aliases)
        if foreign:
            said = next((value for key, value in fields if role_of(key, self.options) in ("term", "id")), "")
            term = context.term or (said if isinstance(said, str) else "")
            self.found.items.append(Item(node.line, term=term, skip=self.untranslated))
            return
        first = self._add(replace(context, fields=[*fields, *(senses[0] if senses else ())]))
        shared = [pair for pair in fields if role_of(pair[0], self.options) != "id"]
        for sense in senses[1:]:
            self._add(replace(context, id="", fields=[*shared, *sense]))
        for key, value in node.pairs:
            if relation := self._relation(key, value):
                self.collection(value, Item(value.line, domains=context.domains, under=(relation, first)))

    def is_lone_entry(self, node: Map) -> bool:
        """Whether a whole file is one entry, and not a mapping that happens to define "name"."""
        roles = [self._role(key) or _CHILDREN.get(key.folded) for key, _ in node.pairs]
        names = [value for key, value in node.pairs if self._role(key) == "term"]
        short = any(isinstance(name, Scalar) and len(name.text.split()) < 6 and name.text[-1:] != "." for name in names)
        only_fields = 2 * sum(map(bool, roles)) > len(roles) or any(k.folded in _CHILDREN for k, _ in node.pairs)
        return short and only_fields and not any(self._is_wrapper(*pair) for pair in node.pairs)

    def _add(self, item: Item) -> Item:
        if item.term and not item.mention:
            self.found.layout.setdefault("term", "the keys")
        if item.definition or (item.term and not item.fields and not item.mention):
            self.found.layout.setdefault("definition", "the values")
        self.found.items.append(item)
        return item

    def _list(self, node: List, context: Item) -> None:
        rows = [member for member in node.members if isinstance(member, List)]
        if rows and len(rows) == len(node.members) and all(isinstance(c, Scalar) for row in rows for c in row.members):
            self._table(rows, context)
            return
        alike = self._share_keys(node.members)
        asked = self.asks and any(tree_rows.is_faq_object(member, self.options) for member in node.members)
        for member in node.members:
            if self._holds_questions(member):
                self.collection(member, context)
            elif asked and isinstance(member, Map) and tree_rows.type_of(member) in ("", "Question"):
                # An object among questions that lacks its own is a row too, so that it is reported as skipped.
                self._ask(member.line, tree_rows.faq_fields(member, self.options), context)
            elif isinstance(member, Map) and not self._is_group(member) and (alike or self._is_object(member)):
                self.entry(member, replace(context, line=member.line))
            elif isinstance(member, Map) and self._is_group(member) and len(title := self._title(member)) > 1:
                self.collection(member, replace(context, domains=(*context.domains, title)))
            else:
                self.collection(member, context)

    def _table(self, rows: list[List], context: Item) -> None:
        """Add an item for each row. The first row is a header, unless the rows are plain term and definition pairs."""
        texts = [[cell.text for cell in row.members if isinstance(cell, Scalar)] for row in rows]
        headed = header_score(texts[0], self.options) > 2 or len(texts[0]) != 2
        headed = headed or heads_an_faq(texts[0], self.options) or self.options.kind == "table"
        names = texts[0] if headed else ["term", "definition"]
        self.found.headers += names
        for row, cells in zip(rows[headed:], texts[headed:], strict=True):
            skip = Damage(f"{len(cells)} cells under {len(names)} headers") if any(cells[len(names) :]) else ""
            self._add(replace(context, line=row.line, fields=list(zip(names, cells, strict=False)), skip=skip))

    def _mapping(self, node: Map, context: Item) -> None:
        if rows := as_rows(node, self.options):
            self._table(rows, context)
            return
        if self.asks and self._holds_questions(node):
            node = Map(node.line, list(self._besides_questions(node, context, self.asks)))
        wanted = in_language(node, self.options) if by_language(node, self.options) else None
        if wanted and not isinstance(wanted, Scalar) and not self._is_entry(wanted):
            self.found.unused += [key.text for key, value in node.pairs if value is not wanted]
            self.collection(wanted, context)
            return
        if not wanted and len(node.pairs) > 1 and all(self._is_foreign(*pair) for pair in node.pairs):
            self.found.items.append(Item(node.line, skip=f"{self.untranslated}. Pass --language"))
            return
        maps = [value for value in node.values if isinstance(value, Map)]
        alike = self._share_keys(maps) or 2 * sum(map(self._is_entry, maps)) > max(len(maps), 2)
        wrapped = [value for key, value in node.pairs if self._is_wrapper(key, value) and not alike]
        listed = any(isinstance(value, List) and self._holds_entries(value) for value in node.values)
        groups = sum(self._holds_entries(value) for key, value in node.pairs if key.folded not in METADATA_KEYS)
        headed = groups and all(key.folded in FILE_FIELDS for key, value in node.pairs if isinstance(value, Scalar))
        explicit = not alike and (bool(wrapped) or any(self._defines(value) for value in node.values))
        for key, value in node.pairs:
            here = replace(context, line=key.line, term=key.text)
            about = key.folded in METADATA_KEYS and (wrapped or (listed and not self._defines(value)))
            about = about and not self._is_wrapper(key, value)
            about = about or (key.folded in ("meta", "metadata") and groups > 0 and not alike)
            about = about or (explicit and not self._is_wrapper(key, value) and self._is_settings(value))
            if about or (isinstance(value, Scalar) and key.text.lower() in ("$schema", "_comment", "$comment", "//")):
                self.found.unused.append(key.text)
            elif isinstance(value, Map) and alike and not self._is_group(value):
                self._keyed(value, here)
            elif self._holds_entries(value):
                named = groups > 1 and len(key.text) > 1 and key.folded not in WRAPPERS
                self.collection(value, replace(context, domains=(*context.domains, *[key.text] * named)))
            elif wrapped or ((listed or headed) and isinstance(value, Scalar)):
                self.found.unused.append(key.text)
            else:
                for sense in value.members or [Scalar(key.line, "")] if isinstance(value, List) else [value]:
                    self._keyed(sense, here)

    def _besides_questions(self, node: Map, context: Item, asks: tree_rows.Asks) -> Iterator[tuple[Scalar, Tree]]:
        """Take the questions of a mapping, and yield the other pairs that may be entries."""
        options = self.options
        if tree_rows.is_faq_object(node, options):
            self._ask(node.line, tree_rows.faq_fields(node, options), context)
            return
        pairs = tree_rows.in_wanted_language(node, options)
        if node is not self.top and (title := tree_rows.title_of(pairs, options)):
            context = replace(context, domains=(*context.domains, title))
        asking, before = tree_rows.question_keys(pairs, asks, options), len(self.found.questions)
        for key, value in pairs:
            name = key.folded
            if id(key) in asking:
                self._ask(key.line, [("question", key.text), *tree_rows.answer_fields(value, options)], context)
            elif isinstance(value, Map) and name not in CONTAINERS and tree_rows.is_faq_object(value, options):
                fields = tree_rows.faq_fields(value, options)
                has_id = any(header(field, options).faq_role == "id" for field, _ in fields)
                self._ask(key.line, fields if has_id else [("id", key.text), *fields], context)
            elif name in _NO_QUESTIONS:
                continue
            elif self._holds_questions(value):
                headings = tree_rows.headings_under(context.domains, key, value, options)
                self.collection(value, replace(context, domains=headings))
            elif not isinstance(value, List) or self._holds_entries(value):
                yield key, value
        if (best := best_for("definition", node.names, options)) and header(best, options).rank == 0:
            self.found.outweighed += 1 + len(self.found.questions) - before

    def _ask(self, line: int, fields: Fields, context: Item) -> None:
        self.found.questions.append(Item(line, fields, domains=context.domains))

    def _holds_questions(self, node: Tree) -> bool:
        if not self.asks or isinstance(node, Scalar):
            return False
        if isinstance(node, List):
            return any(map(self._holds_questions, node.members))
        if tree_rows.is_faq_object(node, self.options):
            return True
        pairs = tree_rows.in_wanted_language(node, self.options)
        inner = (value for key, value in pairs if key.folded not in _NO_QUESTIONS)
        return any(map(self._holds_questions, inner)) or bool(tree_rows.question_keys(pairs, self.asks, self.options))

    def _keyed(self, value: Tree, context: Item) -> None:
        """Add the item for a key that is a term. `value` is its definition, or an object of fields."""
        if isinstance(value, Map) and not is_text(value, self.options):
            self.entry(value, context)
        else:
            text = value_of(value, self.options)
            self.found.reshaped += () if isinstance(text, str) else text
            self._add(replace(context, definition=text if isinstance(text, str) else "\n".join(text)))

    def _relation(self, key: Scalar, value: Tree) -> str:
        """The relation from the entries under `key` to their parent object, or "" if they are not its children."""
        return "" if self._role(key) else _CHILDREN.get(key.folded, "broader" if self._is_wrapper(key, value) else "")

    def _role(self, key: Scalar) -> str:
        return role_of(key.text, self.options)

    def _is_term_key(self, key: str) -> bool:
        return role_of(key, self.options) == "term" and not header(key, self.options).is_short_form

    def _title(self, node: Map) -> str:
        named = (v for key, v in node.pairs if self._is_term_key(key.text) or self._role(key) == "domains")
        return next((title for value in named if isinstance(title := value_of(value, self.options), str)), "")

    def _roles(self, node: Map) -> set[str]:
        return {self._role(key) for key, _ in flattened(node, self.options)[0].pairs}

    def _is_object(self, node: Map) -> bool:
        """Whether a member of a list names its own term."""
        if any(is_translation(*pair, self.options) for pair in node.pairs) and flattened(node, self.options)[1]:
            return True
        return "term" in self._roles(node) and (len(flattened(node, self.options)[0].pairs) > 1 or self._is_bare(node))

    def _is_bare(self, node: Map) -> bool:
        """`name: loaf` is an object, but `name: What a thing is called.` is a definition."""
        return all(isinstance(v, Scalar) and len(v.text.split()) < 4 and v.text[-1:] != "." for v in node.values)

    def _is_entry(self, node: Tree) -> bool:
        """Whether an object under a key describes one term."""
        if not isinstance(node, Map) or self._is_group(node):
            return False
        if is_text(node, self.options):
            return in_language(node, self.options) is not None
        flat, foreign = flattened(node, self.options)
        keys = [key.text for key, value in flat.pairs if not isinstance(value, Map) or by_language(value, self.options)]
        known = sum(bool(role_of(key, self.options)) or header_key(key) in SENSES for key in keys)
        known += sum(key.folded in _CHILDREN for key, _ in flat.pairs)
        # A category may define "description" too, but then its other keys also hold prose.
        texts = (value.text for key, value in flat.pairs if isinstance(value, Scalar) and not self._role(key))
        prose = sum(text.count(" ") > 1 or text.endswith(".") for text in texts)
        defines = any(header(key, self.options).certain_role == "definition" for key in keys) and prose <= known
        return foreign or defines or 2 * known > len(flat.pairs) or not flat.pairs

    def _share_keys(self, nodes: Sequence[Tree]) -> bool:
        """Whether several objects have mostly the same keys, as the entries of one file do."""
        maps = [node for node in nodes if isinstance(node, Map)]
        uses = Counter(key for node in maps for key in {key.folded for key, _ in node.pairs})
        shared = sum(count for count in uses.values() if count > 1 and 2 * count > len(maps))
        return 2 * shared > uses.total()

    def _is_group(self, node: Map) -> bool:
        """Whether an object is a heading over entries, and not a term with a definition of its own."""
        keys = {key.folded for key, _ in node.pairs}
        if not keys.isdisjoint(("definition", "def")) and not keys.isdisjoint(("term", "name", "label")):
            return False
        lists = (value for key, value in node.pairs if key.folded not in _CHILDREN and not self._role(key))
        described = any(self._role(key) == "definition" for key, _ in node.pairs)
        return any(self._is_wrapper(*pair) for pair in node.pairs) or (not described and any(map(self._defines, lists)))

    def _defines(self, node: Tree) -> bool:
        """Whether a list's first member has both a term and a definition."""
        first = node.members[0] if isinstance(node, List) and node.members else None
        return isinstance(first, Map) and self._roles(first) >= {"term", "definition"}

    def _is_settings(self, node: Tree) -> bool:
        """Whether a value beside a file's entries holds no definition, as a list of owners or addresses does not."""
        lists_entries = isinstance(node, List) and self._holds_entries(node)
        return not (isinstance(node, Scalar) or lists_entries or self._has_definition(node))

    def _has_definition(self, node: Tree) -> bool:
        """Whether a key names a definition, or some text reads as one: a sentence or a phrase, and not a name."""
        if isinstance(node, Scalar):
            words = node.text.split()
            phrase = len(words) > 2 and any(word.isalpha() and word.islower() for word in words)
            return phrase or (len(words) > 1 and node.text.endswith("."))
        if isinstance(node, List):
            return any(map(self._has_definition, node.members))
        return any(
            self._role(key) == "definition" or is_acronym(key.text) or self._has_definition(value)
            for key, value in node.pairs
        )

    def _is_foreign(self, key: Scalar, value: Tree) -> bool:
        return key.text.islower() and is_language_key(key.text, self.options) and self._holds_entries(value)

    def _is_wrapper(self, key: Scalar, value: Tree) -> bool:
        if key.folded == "categories" and isinstance(value, List):
            return any(isinstance(member, Map) and self._is_group(member) for member in value.members)
        return key.folded in WRAPPERS and self._holds_entries(value)

    def _holds_entries(self, node: Tree) -> bool:
        if isinstance(node, List):
            return any(isinstance(member, List) or self._is_listed_entry(member) for member in node.members)
        return isinstance(node, Map) and not self._is_entry(node)

    def _is_listed_entry(self, node: Tree) -> bool:
        """Whether a list member is an entry or group of its own, rather than one sense of the enclosing term."""
        return isinstance(node, Map) and (self._is_object(node) or not self._is_entry(node))
