"""Works out what a column or a key holds, from its name, for a glossary and an FAQ alike."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.english.terms import listed, quoted
from core_runtime.errors import InputError, nearest
from core_runtime.importing.languages import is_language, language_code
from core_runtime.importing.parse.grid import FOREIGN, NO_HEADER, SELECTING_ROLES, SELECTS, UNUSED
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


@dataclass(frozen=True, slots=True)
class _Header:
    position: int
    text: str
    words: tuple[str, ...]
    language: str | None
    is_foreign: bool

    def is_one_of(self, names: str) -> bool:
        name = "".join(self.words)
        return not {name, name.removesuffix("s")}.isdisjoint(names.split())

    def rank(self, role: str) -> int | None:
        """How well the header matches a one-column role: lower is better, and None is no match."""
        groups = _ONE_COLUMN[role]
        plainest = next((2 * at for at, names in enumerate(groups) if self.is_one_of(names)), None)
        if plainest is None and 1 < len(self.words) <= 3 and self.words[-1] in _LAST_WORDS.get(role, ()):
            taken = self.many_role() or not _ABOUT_SOMETHING_ELSE.isdisjoint(self.words)
            return None if taken else 1 if self.words[-1] == "definition" else 3
        return plainest

    def many_role(self) -> str | None:
        if (
            1 < len(self.words) <= 3
            and self.words[-1] == "status"
            and _ABOUT_SOMETHING_ELSE.isdisjoint(self.words[:-1])
        ):
            return "status"
        return next((role for role, names in _MANY_COLUMNS.items() if self.is_one_of(names)), None)


@lru_cache(maxsize=4096)
def _header(position: int, text: str, wanted: str) -> _Header:
    wanted = language_code(wanted)
    words = [word.lower() for word in _WORD.findall(_NAMESPACE.sub("", text).replace("(s)", ""))]
    if len(words) > 2 and words[-1] in _REGIONS and is_language(words[-2]):
        words.pop()
    language = None
    for at in (-1, 0):
        if len(words) > 1 and not language and (is_language(words[at]) or words[at] == wanted):
            language = language_code(words.pop(at))
    kept = (_in_full(word) for word in words if not word.isdigit() and word not in ("required", "optional"))
    return _Header(position, text, tuple(kept), language, language not in (None, wanted))


def _in_full(word: str) -> str:
    """ "description" for "descr" or "dscr", and "definition" for "defin" or "dfn". Any other word is unchanged."""
    if (len(word) > 3 and "description".startswith(word)) or word in ("dscr", "descn"):
        return "description"
    return "definition" if (len(word) > 2 and "definition".startswith(word)) or word in ("defn", "dfn") else word


@lru_cache(maxsize=4096)
def header_key(name: str) -> str:
    """The header without case, spaces, underscores or hyphens, for comparing."""
    return re.sub(r"[\s_-]", "", name).casefold()


@lru_cache(maxsize=4096)
def _role(name: str, options: Options) -> tuple[str, int]:
    """The role that a header suggests, and the rank of the match: lower is better."""
    for role, flag in (("term", options.term), ("definition", options.definition), ("is_a", options.parent)):
        if flag and header_key(flag) == header_key(name):
            return role, -1
    if (header := _header(0, name[:100], options.language)).is_foreign:
        return "", 0
    ranks = ((role, rank) for role in _ONE_COLUMN if (rank := header.rank(role)) is not None)
    return next(ranks, (header.many_role() or "", 0))


def role_of(name: str, options: Options) -> str:
    return _role(name, options)[0]


def rank_for(role: str, name: str, options: Options) -> int | None:
    """How well a header matches a role: -1 by a flag, 0 at best, and None if it does not."""
    found, rank = _role(name, options)
    return rank if found == role else None


@lru_cache(maxsize=4096)
def header_words(name: str, options: Options) -> tuple[str, ...]:
    """A header's words in lower case, without its language. There are none if that is not `--language`."""
    return () if is_foreign_header(name, options) else _header(0, name[:100], options.language).words


@lru_cache(maxsize=4096)
def faq_role(name: str, options: Options) -> str:
    """ "question", "wordings", "answer" or "headings", or else the role that a glossary gives the header."""
    for role, flag in (("question", options.term), ("answer", options.definition)):
        if flag and header_key(flag) == header_key(name):
            return role
    words = [word.removesuffix("s") if len(word) > 3 else word for word in header_words(name, options)]
    if len(words) > 1 and words[-1] in OF_ITS_TEXT:
        words.pop()
    if words[-1:] == ["id"] and len(words) == 2 and words[0] in _FAQ_NOUNS["question"] | _FAQ_NOUNS["answer"]:
        return "id"
    # A lone letter is a header by itself, but not in "Vitamin A".
    if 0 < len(words) <= 3 and _NOT_THIS_ONE.isdisjoint(words) and (len(words) == 1 or len(words[-1]) > 1):
        role = next((role for role, nouns in _FAQ_NOUNS.items() if words[-1] in nouns), "")
        if role:
            return "wordings" if role == "question" and not _OTHER.isdisjoint(words) else role
    return role_of(name, options)


def heads_an_faq(names: Sequence[str], options: Options) -> bool:
    """Whether the headers themselves name a question and an answer."""
    plain = replace(options, term=None, definition=None)
    return {faq_role(name, plain) for name in names[:500] if len(name) <= 100} >= {"question", "answer"}


def names_words(name: str, options: Options) -> bool:
    """Whether a header says that its column holds words to be defined, as "term" does and "name" does not."""
    return any(word.removesuffix("s") in _OF_WORDS for word in header_words(name, options))


def is_foreign_header(name: str, options: Options) -> bool:
    return _header(0, name[:100], options.language).is_foreign


def unkept_reasons(names: Sequence[str], columns: Mapping[str, list[int]], options: Options) -> list[str]:
    """For each column, why its text is not kept, or "" if it is."""
    reasons = [NO_HEADER if not name else FOREIGN if is_foreign_header(name, options) else UNUSED for name in names]
    for role, positions in columns.items():
        for at in positions:
            reasons[at] = SELECTS if role in SELECTING_ROLES else ""
    return reasons


def flagged_columns(names: Sequence[str], options: Options, place: str) -> dict[str, list[int]]:
    """The positions of the columns that `--term`, `--definition` and `--parent` name."""
    headers = [_header(at, name, options.language) for at, name in enumerate(names) if name]
    return {role: [header.position for header in each] for role, each in _from_flags(headers, options, place).items()}


def certain_role(name: str, options: Options) -> str:
    """ "term" or "definition" if the header is a strong match for it, the role that a flag gives it, or else ""."""
    role, rank = _role(name, options)
    return role if rank <= {"term": 4, "definition": 2}.get(role, -2) else ""


def best_for(role: str, names: Sequence[str], options: Options) -> str:
    """The header that best matches a role, the first on a tie, or ""."""
    fitting = (name for name in names if role_of(name, options) == role)
    return min(fitting, key=lambda name: _role(name, options)[1], default="")


def is_short_form(name: str) -> bool:
    return _header(0, name[:100], "").is_one_of(_ONE_COLUMN["term"][-1])


def header_score(cells: Sequence[str], options: Options) -> int:
    """How much a row looks like a header row. A term or definition column counts double."""
    headers = [_header(at, cell, options.language) for at, cell in enumerate(cells[:500]) if 0 < len(cell) <= 100]
    roles = {role for header in headers for role in _ONE_COLUMN if header.rank(role) is not None}
    roles |= {role for header in headers if (role := header.many_role())}
    flags = sum(bool(flag and _named(flag, headers)) for flag in (options.term, options.definition, options.parent))
    return len(roles) + len(roles & {"term", "definition"}) + 4 * flags


def choose_columns(
    cells: Sequence[str], options: Options, place: str, *, optional: Sequence[str] = (), settled: Sequence[str] = ()
) -> dict[str, list[int]]:
    """The positions of the columns for each role. Raises if the term or the definition is in doubt.

    A role is `optional` where some rows give it in another way, and `settled` where all do.
    """
    headers = [_header(at, cell, options.language) for at, cell in enumerate(cells) if cell]
    chosen = _from_flags(headers, options, place)

    def free() -> list[_Header]:
        taken = {header.position for each in chosen.values() for header in each}
        return [header for header in headers if header.position not in taken and not header.is_foreign]

    for role in _ONE_COLUMN:
        if role not in chosen and role not in settled and (best := _best(role, free())):
            if len(best) > 1 and role in _LAST_WORDS:
                names = listed([quoted(header.text) for header in best], "or")
                raise InputError(f"{place}: the {role} could be in {names}. Choose one with --{role} COLUMN.")
            chosen[role] = best[:1]
    if "term" in chosen and not options.term:
        # In a data catalogue, `name` is a key such as "tug_01", and people know the term by its display name.
        shown = [header for header in free() if header.is_one_of("displayname displaylabel friendlyname")]
        chosen["display name" if chosen["term"][0].is_one_of("name") else "aliases"] = shown[:1]
    for header in free():
        if (many := header.many_role()) and not (options.parent and many == "is_a"):
            chosen.setdefault(many, []).append(header)
    missing = [role for role in _LAST_WORDS if role not in chosen and role not in optional]
    if missing == ["definition"] and not free() and not chosen.keys().isdisjoint(RELATIONS):
        missing = []
    short = [header for header in chosen.get("aliases", ()) if is_short_form(header.text)]
    if missing == ["definition"] and not free() and len(short) == 1 and "term" in chosen and not options.term:
        # An acronym and its name.
        chosen["aliases"].remove(short[0])
        chosen["term"], chosen[missing.pop()] = short, chosen["term"]
    if missing == ["term"] and not free() and any(header.is_one_of("key code") for header in chosen.get("id", ())):
        chosen[missing.pop()] = chosen.pop("id")
    if (
        len(missing) == 1
        and len(headers) == 2 - ("term" in settled)
        and len(left := free()) == 1
        and len(left[0].words) <= 2
    ):
        chosen[missing.pop()] = left
    if missing:
        raise InputError(f"{place}: {_no_column(missing, headers)}")
    return {role: [header.position for header in each] for role, each in chosen.items() if each}


def _from_flags(headers: list[_Header], options: Options, place: str) -> dict[str, list[_Header]]:
    chosen: dict[str, list[_Header]] = {}
    for flag, name in (("term", options.term), ("definition", options.definition), ("parent", options.parent)):
        if name is None:
            continue
        if not (found := _named(name, headers)):
            advice = nearest(name, [header.text for header in headers])
            raise InputError(f"{place}: --{flag} names '{name}', which is not a column. {advice}")
        if len(found) > 1 and flag != "parent":
            raise InputError(f"{place}: {len(found)} columns are headed '{name}'. Rename all but one.")
        if any(found[0] in each for each in chosen.values()):
            raise InputError(f"{place}: two flags name the column '{name}'. Give each a column of its own.")
        said = found[0].many_role()
        chosen[flag if flag != "parent" else said if said and said in RELATIONS else "is_a"] = found
    return chosen


def _named(name: str, headers: list[_Header]) -> list[_Header]:
    exact = [header for header in headers if header.text == name.strip()]
    return exact or [header for header in headers if header_key(header.text) == header_key(name)]


def _best(role: str, headers: list[_Header]) -> list[_Header]:
    ranks = {header: (rank, header.language is None) for header in headers if (rank := header.rank(role)) is not None}
    best = min(ranks.values(), default=None)
    return [header for header, rank in ranks.items() if rank == best]


def _no_column(missing: list[str], headers: list[_Header]) -> str:
    names = listed([quoted(header.text, 40) for header in headers[:20]])
    fix = f"Name it with {listed([f'--{role} COLUMN' for role in missing])}"
    if others := sorted(str(header.language) for header in headers if header.is_foreign):
        fix += f", or pass --language {others[0]}"
    return (
        f"no column for the {listed(missing, 'or the')} among {names}. {fix}. If this row is data, add a header row. "
        "If the file is no glossary, pass --as table or --as faq."
    )
