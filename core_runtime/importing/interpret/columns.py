"""Works out what a column or a key holds, from its name, for a glossary and an FAQ alike."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.english.terms import listed, quoted
from core_runtime.errors import InputError, nearest
from core_runtime.importing.languages import is_language, language_code
from core_runtime.importing.parse.grid import FOREIGN, NO_HEADER, SELECTING_ROLES, SELECTS, UNUSED, Columns
from core_runtime.importing.parse.markup import header_key
from core_runtime.importing.records import Options

RELATIONS = ("is_a", "broader", "part_of")

# Headers in the singular, without case, spaces or language. An earlier group beats a later one.
_ONE_COLUMN = {
    "term": (
        "term preflabel preferredlabel preferredterm preferredname headword lemma glossaryterm businessterm termname",
        "word label name concept conceptname terme",
        "title entry keyword phrase expression item",
        "acronym abbreviation abbr abbrev initialism short",
    ),
    "definition": (
        "definition def defn gloss meaning définition",
        "description desc explanation",
        "comment summary scopenote abstract",
        "expansion standsfor fullform fullname longform",
        "note text detail value long",
    ),
    "id": ("id termid conceptid entryid identifier", "uuid guid key slug code notation"),
    "url": ("uri iri", "url", "link permalink"),
    "source": ("source definitionsource", "sourceurl citation reference"),
    "pos": ("pos partofspeech wordclass",),
    "plural": ("plural pluralform",),
    "language": ("language lang locale",),
}
_MANY_COLUMNS = {
    "aliases": "alias aliases synonym altlabel alternativelabel alternatelabel altname alternativename alternatename "
    "altterm alternativeterm alternateterm othername aka alsoknownas acronym abbreviation abbr abbrev initialism "
    "shortname expansion standsfor fullform fullname longform",
    "is_a": "parent parentid parentterm parenttermid parentname parentlabel parentconcept parenturl parenturi "
    "parentcode isa subtypeof subclassof kindof typeof hypernym superclass superclasses supertype",
    "broader": "broader broaderterm broaderconcept broaderid broaderuri bt",
    "part_of": "partof ispartof broaderpartitive btp",
    "domains": "category categories domain semanticdomain subject subjectarea topic tag theme",
    "examples": "example examplesentence usageexample",
    "deprecated": "deprecated isdeprecated obsolete isobsolete retired",
    "status": "status termstatus state lifecycle",
    "superseded": "supersededby replacedby",
}
# "Field name" holds the term and "Business definition" the definition, but "Owner name" and "Related term" do not.
_LAST_WORDS = {"term": closed("term word name label"), "definition": closed("definition description meaning")}
_ABOUT_SOMETHING_ELSE = closed(
    "alt alternate alternative approver author broader category child contact domain editor file first former group "
    "hidden last narrower old other owner parent previous related reviewer see source status steward user"
)
_OF_WORDS = closed("term terme word headword lemma label concept phrase expression keyword entry")
_WORD = re.compile(r"[A-Z]+s?(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*|\d+")
_NAMESPACE = re.compile(r"^(?:https?://\S*[/#]|(?:skos|rdfs?|dc|dct|dcterms|owl|schema):)")
_FAQ_NOUNS = {
    "question": closed("question q faq query prompt utterance"),
    "wordings": closed("variant variation wording paraphrase phrasing alternative alternate"),
    "answer": closed("answer a ans response reply"),
    "headings": closed("category categorie subcategory section subsection group heading topic subtopic"),
}
OF_ITS_TEXT = closed("text body html markdown content title name")
_OTHER = closed("alt alternate alternative other similar additional")
_NOT_THIS_ONE = closed("related next previous old wrong incorrect suggested is has total number of")
_REGIONS = closed("au be br ca ch cn gb ie mx nz tw uk us")


class ColumnHeader:
    """What the name of a column or a key says that it holds.

    `role` is a glossary's, and `rank` says how well the name matches it: -1 by a flag, 0 at best, and more for worse.
    `faq_role` is "question", "wordings", "answer" or "headings", or else the same. A name in another language than
    `--language` has neither role, and no `words`.
    """

    def __init__(self, text: str, options: Options) -> None:
        wanted = language_code(options.language)
        words, self.language = _words_and_language(text[:100], wanted)
        self.text, self.is_foreign = text, self.language not in (None, wanted)
        self.words = () if self.is_foreign else words
        self._spellings = {"".join(words), "".join(words).removesuffix("s")}
        self.is_short_form = self.is_one_of(_ONE_COLUMN["term"][-1])
        self.many_role = next((role for role, names in _MANY_COLUMNS.items() if self.is_one_of(names)), "")
        if 1 < len(words) <= 3 and words[-1] == "status" and _ABOUT_SOMETHING_ELSE.isdisjoint(words[:-1]):
            self.many_role = "status"
        self.ranks = {role: rank for role in _ONE_COLUMN if (rank := self._rank(role, words)) is not None}
        flags = {"term": options.term, "definition": options.definition, "is_a": options.parent}
        flagged = [role for role, flag in flags.items() if flag and header_key(flag) == header_key(text)]
        own = [] if self.is_foreign else [*self.ranks.items(), (self.many_role, 0)]
        self.role, self.rank = (flagged[0], -1) if flagged else own[0] if own else ("", 0)
        asked = {"term": "question", "definition": "answer"}.get(self.role) if flagged else None
        self.faq_role = asked or _faq_role(self.words) or self.role

    def is_one_of(self, names: str) -> bool:
        return not self._spellings.isdisjoint(names.split())

    def _rank(self, role: str, words: tuple[str, ...]) -> int | None:
        plainest = next((2 * at for at, names in enumerate(_ONE_COLUMN[role]) if self.is_one_of(names)), None)
        if plainest is None and 1 < len(words) <= 3 and words[-1] in _LAST_WORDS.get(role, ()):
            taken = self.many_role or not _ABOUT_SOMETHING_ELSE.isdisjoint(words)
            return None if taken else 1 if words[-1] == "definition" else 3
        return plainest

    @property
    def certain_role(self) -> str:
        """ "term" or "definition" if the name is a strong match for it, or else ""."""
        return self.role if self.rank <= {"term": 4, "definition": 2}.get(self.role, -2) else ""

    @property
    def names_words(self) -> bool:
        """Whether the column holds words to be defined, as "term" says and "name" does not."""
        return any(word.removesuffix("s") in _OF_WORDS for word in self.words)


header = lru_cache(maxsize=4096)(ColumnHeader)


def headers_of(names: Iterable[str], options: Options) -> dict[int, ColumnHeader]:
    """By position, each header that is not empty."""
    return {at: header(name, options) for at, name in enumerate(names) if name}


def role_of(name: str, options: Options) -> str:
    return header(name, options).role


def _words_and_language(text: str, wanted: str) -> tuple[tuple[str, ...], str | None]:
    words = [word.lower() for word in _WORD.findall(_NAMESPACE.sub("", text).replace("(s)", ""))]
    if len(words) > 2 and words[-1] in _REGIONS and is_language(words[-2]):
        words.pop()
    language = None
    for at in (-1, 0):
        if len(words) > 1 and not language and (is_language(words[at]) or words[at] == wanted):
            language = language_code(words.pop(at))
    kept = (_in_full(word) for word in words if not word.isdigit() and word not in ("required", "optional"))
    return tuple(kept), language


def _in_full(word: str) -> str:
    """ "description" for "descr" or "dscr", and "definition" for "defin" or "dfn". Any other word is unchanged."""
    if (len(word) > 3 and "description".startswith(word)) or word in ("dscr", "descn"):
        return "description"
    return "definition" if (len(word) > 2 and "definition".startswith(word)) or word in ("defn", "dfn") else word


def _faq_role(written: Sequence[str]) -> str:
    words = [word.removesuffix("s") if len(word) > 3 else word for word in written]
    if len(words) > 1 and words[-1] in OF_ITS_TEXT:
        words.pop()
    if words[-1:] == ["id"] and len(words) == 2 and words[0] in _FAQ_NOUNS["question"] | _FAQ_NOUNS["answer"]:
        return "id"
    # A lone letter is a header by itself, but not in "Vitamin A".
    if not (0 < len(words) <= 3 and _NOT_THIS_ONE.isdisjoint(words) and (len(words) == 1 or len(words[-1]) > 1)):
        return ""
    role = next((role for role, nouns in _FAQ_NOUNS.items() if words[-1] in nouns), "")
    return "wordings" if role == "question" and not _OTHER.isdisjoint(words) else role


def heads_an_faq(names: Sequence[str], options: Options) -> bool:
    """Whether the headers themselves name a question and an answer."""
    plain = replace(options, term=None, definition=None)
    return {header(name, plain).faq_role for name in names[:500] if len(name) <= 100} >= {"question", "answer"}


def unkept_reasons(names: Sequence[str], columns: Columns, options: Options) -> list[str]:
    """For each column, why its text is not kept, or "" if it is."""
    reasons = [NO_HEADER if not name else FOREIGN if header(name, options).is_foreign else UNUSED for name in names]
    for role, positions in columns.items():
        for at in positions:
            reasons[at] = SELECTS if role in SELECTING_ROLES else ""
    return reasons


def best_for(role: str, names: Iterable[str], options: Options) -> str:
    """The header that best matches a role, the first on a tie, or ""."""
    fitting = (name for name in names if role_of(name, options) == role)
    return min(fitting, key=lambda name: header(name, options).rank, default="")


def header_score(cells: Sequence[str], options: Options) -> int:
    """How much a row looks like a header row. A term or definition column counts double."""
    headers = headers_of((cell for cell in cells[:500] if len(cell) <= 100), options)
    roles = {role for one in headers.values() for role in (*one.ranks, one.many_role) if role}
    flags = sum(bool(flag and _named(flag, headers)) for flag in (options.term, options.definition, options.parent))
    return len(roles) + len(roles & {"term", "definition"}) + 4 * flags


def choose_columns(
    names: Sequence[str], options: Options, place: str, *, optional: Sequence[str] = (), settled: Sequence[str] = ()
) -> Columns:
    """Raises if the term or the definition is in doubt.

    A role is `optional` where some rows give it in another way, and `settled` where all do.
    """
    headers = headers_of(names, options)
    chosen = flagged_columns(headers, options, place)

    def free() -> dict[int, ColumnHeader]:
        taken = {at for positions in chosen.values() for at in positions}
        return {at: one for at, one in headers.items() if at not in taken and not one.is_foreign}

    for role in _ONE_COLUMN:
        ranks = {at: (one.ranks[role], one.language is None) for at, one in free().items() if role in one.ranks}
        if ranks and role not in chosen and role not in settled:
            lowest = min(ranks.values())
            best = [at for at, rank in ranks.items() if rank == lowest]
            if len(best) > 1 and role in _LAST_WORDS:
                rivals = listed([quoted(names[at]) for at in best], "or")
                raise InputError(f"{place}: the {role} could be in {rivals}. Choose one with --{role} COLUMN.")
            chosen[role] = best[:1]
    if "term" in chosen and not options.term:
        # In a data catalogue, `name` is a key such as "tug_01", and people know the term by its display name.
        shown = [at for at, one in free().items() if one.is_one_of("displayname displaylabel friendlyname")]
        chosen["display name" if headers[chosen["term"][0]].is_one_of("name") else "aliases"] = shown[:1]
    for at, one in free().items():
        if one.many_role and not (options.parent and one.many_role == "is_a"):
            chosen.setdefault(one.many_role, []).append(at)
    missing, left = [role for role in _LAST_WORDS if role not in chosen and role not in optional], free()
    short = [at for at in chosen.get("aliases", ()) if headers[at].is_short_form]
    if missing == ["definition"] and not left and not chosen.keys().isdisjoint(RELATIONS):
        missing = []
    elif missing == ["definition"] and not left and len(short) == 1 and "term" in chosen and not options.term:
        # An acronym and its name.
        chosen["aliases"].remove(short[0])
        chosen["term"], chosen[missing.pop()] = short, chosen["term"]
    elif missing == ["term"] and not left and any(headers[at].is_one_of("key code") for at in chosen.get("id", ())):
        chosen[missing.pop()] = chosen.pop("id")
    elif len(missing) == len(left) == 1 and len(headers) == 2 - ("term" in settled) and len(left[min(left)].words) <= 2:
        chosen[missing.pop()] = list(left)
    if missing:
        raise InputError(f"{place}: {_no_column(missing, list(headers.values()))}")
    return {role: positions for role, positions in chosen.items() if positions}


def flagged_columns(headers: Mapping[int, ColumnHeader], options: Options, place: str) -> Columns:
    """The columns that `--term`, `--definition` and `--parent` name."""
    chosen: Columns = {}
    for flag, name in (("term", options.term), ("definition", options.definition), ("parent", options.parent)):
        if name is None:
            continue
        if not (found := _named(name, headers)):
            advice = nearest(name, [one.text for one in headers.values()])
            raise InputError(f"{place}: --{flag} names '{name}', which is not a column. {advice}")
        if len(found) > 1 and flag != "parent":
            raise InputError(f"{place}: {len(found)} columns are headed '{name}'. Rename all but one.")
        if any(found[0] in each for each in chosen.values()):
            raise InputError(f"{place}: two flags name the column '{name}'. Give each a column of its own.")
        said = headers[found[0]].many_role
        chosen[flag if flag != "parent" else said if said in RELATIONS else "is_a"] = found
    return chosen


def _named(name: str, headers: Mapping[int, ColumnHeader]) -> list[int]:
    exact = [at for at, one in headers.items() if one.text == name.strip()]
    return exact or [at for at, one in headers.items() if header_key(one.text) == header_key(name)]


def _no_column(missing: list[str], headers: list[ColumnHeader]) -> str:
    names = listed([quoted(one.text, 40) for one in headers[:20]])
    fix = f"Name it with {listed([f'--{role} COLUMN' for role in missing])}"
    if others := sorted(str(one.language) for one in headers if one.is_foreign):
        fix += f", or pass --language {others[0]}"
    return (
        f"no column for the {listed(missing, 'or the')} among {names}. {fix}. If this row is data, add a header row. "
        "If the file is no glossary, pass --as table or --as faq."
    )
