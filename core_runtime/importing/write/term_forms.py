"""How each term is written in running text, and its noun class, where the glossary gives evidence."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from core_runtime.assistant.english.lexicon import AUXILIARIES, DETERMINERS, FUNCTION_WORDS, closed, is_noun, table
from core_runtime.assistant.english.nouns import head_of, looks_plural, plural_phrase, singulars
from core_runtime.assistant.english.verbs import base_of_participle
from core_runtime.importing.records import grouped
from core_runtime.packs.models.grammar import NounClass

_HEADING_SHARE = 0.8
_PLURAL_VERBS = closed("are were have include refer consist represent")
_ENDS_A_PHRASE = (FUNCTION_WORDS - closed("and or but yet nor")) | AUXILIARIES | {".", ";", "refers", "means"}
# A term defined as one of these may be a name that is spelled like a common word: Go, Shell, Turkey.
_KINDS_OF_NAMED_THING = closed(
    "app application brand browser capital city company corporation country database deity editor firm framework god "
    "goddess language library manufacturer month organisation organization planet platform product province retailer "
    "software surname tool town trademark"
)
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_TOKEN = re.compile(rf"{_WORD.pattern}|[^\w\s-]|\n")
_OPENERS = frozenset('.!?:\n"“‘(')
_LONGEST = 12


@dataclass(slots=True)
class Mention:
    """One use of a term in the definition at index `gloss`.

    `before` and `after` are the tokens beside it. `before` is empty at the start of a sentence, quotation or bracket,
    where a capital letter says nothing about the term.
    """

    gloss: int
    words: tuple[str, ...]
    before: str
    after: str
    pluralised: bool


class Mentions:
    """An index of where the definitions use each term. `inside` counts each spelling of a word in mid-sentence."""

    def __init__(self, lemmas: Sequence[str], glosses: Sequence[str]) -> None:
        self.inside: Counter[str] = Counter()
        self._keys = {lemma: _key(lemma) for lemma in dict.fromkeys(lemmas)}
        self._found: dict[str, list[Mention]] = {}
        # Maps each singular or plural form to {term: is plural}. A prefix of a form maps to {}, so the scan goes on.
        self._forms: dict[str, dict[str, bool]] = {}
        for lemma, key in self._keys.items():
            if key and key.count(" ") < _LONGEST:
                self._forms.setdefault(_key(plural_phrase(lemma)), {})[key] = True
                self._forms.setdefault(key, {})[key] = False
        for form in list(self._forms):
            while (form := form.rpartition(" ")[0]) and form not in self._forms:
                self._forms[form] = {}
        for number, gloss in enumerate(glosses):
            self._scan(number, gloss)

    def of(self, lemma: str) -> list[Mention]:
        """The mentions of one of the lemmas."""
        return self._found.get(self._keys[lemma], [])

    def _scan(self, number: int, gloss: str) -> None:
        tokens = ["\n", *_TOKEN.findall(gloss), "\n"]
        self.inside.update([token for before, token in pairwise(tokens[:-1]) if before not in _OPENERS])
        forms, last = self._forms, len(tokens) - 1
        for start in range(1, last):
            if (terms := forms.get(form := tokens[start].lower())) is None:
                continue
            before = "" if tokens[start - 1] in _OPENERS else tokens[start - 1]
            if before == "A" and tokens[start - 2] in _OPENERS:
                before = "a"
            end = start + 1
            while terms is not None and end <= last:
                for key, pluralised in terms.items():
                    words = tuple([token for token in tokens[start:end] if token[0].isalnum()])
                    self._found.setdefault(key, []).append(Mention(number, words, before, tokens[end], pluralised))
                terms = forms.get(form := f"{form} {tokens[end].lower()}")
                end += 1


def _key(lemma: str) -> str:
    return " ".join(_TOKEN.findall(lemma)).lower()


def running_forms(lemmas: Sequence[str], glosses: Sequence[str]) -> list[tuple[str, NounClass | None]]:
    """For each sense, its lemma as capitalised in mid-sentence, and its noun class if the definitions show one."""
    mentions = Mentions(lemmas, glosses)
    cased = [lemma for lemma in lemmas if lemma[0].isupper() or lemma[0].islower()]
    # Capitals are only heading style if most terms have one. Otherwise they are kept.
    headings = sum(lemma[0].isupper() for lemma in cased) >= _HEADING_SHARE * len(cased)
    forms: dict[int, tuple[str, NounClass | None]] = {}
    for lemma, numbers in grouped((lemma, number) for number, lemma in enumerate(lemmas)).items():
        everywhere = mentions.of(lemma)
        own = grouped((mention.gloss, mention) for mention in everywhere)
        shared = _running_case(lemma, everywhere, mentions) if headings else lemma
        for number in numbers:
            in_gloss = own.get(number, [])
            spelled = _as_mentioned(lemma, in_gloss) if headings else lemma
            spelled = spelled or (lemma if _may_be_a_name(glosses[number]) else shared)
            noun_class = _class_shown(spelled, in_gloss)
            # Other glosses may be using another sense of the word.
            if not noun_class and len(numbers) == 1 and head_of(spelled) not in table("mass_nouns"):
                written = tuple(_WORD.findall(spelled)[:1])
                noun_class = _class_shown(spelled, [one for one in everywhere if one.words[:1] == written])
            forms[number] = spelled, noun_class
    return [forms[number] for number in range(len(lemmas))]


def _may_be_a_name(gloss: str) -> bool:
    opening = [word.lower() for word in _WORD.findall(gloss[:100])[:7]]
    genus = next((opening[:at] for at, word in enumerate(opening) if at and word in FUNCTION_WORDS), opening)
    return "operating system" in " ".join(genus) or not _KINDS_OF_NAMED_THING.isdisjoint(genus)


def _as_mentioned(lemma: str, mentions: Sequence[Mention]) -> str | None:
    """The lemma with each word lowered that most mentions inside a sentence have in lower case."""
    inside = [mention.words for mention in mentions if mention.before]
    return _lowered(lemma, inside) if inside else None


def _running_case(lemma: str, found: Sequence[Mention], mentions: Mentions) -> str:
    words = _WORD.findall(lemma)
    if not words:
        return lemma
    first, lower = words[0], words[0].lower()
    tabled = is_noun(lower) or any(map(is_noun, singulars(lower))) or lower in table("adjectives")
    tabled = tabled or (len(words) > 1 and (lower.endswith("ional") or bool(base_of_participle(lower))))
    if mentioned := _as_mentioned(lemma, found):
        as_noun = len(words) > 1 or tabled or any(one.before.lower() in DETERMINERS for one in found)
        return mentioned if as_noun else lemma
    # At the start of a sentence, a mention shows the case of every word but the first.
    spelled = _lowered(lemma, [(first, *mention.words[1:]) for mention in found]) if found else lemma
    common = mentions.inside[lower] > mentions.inside[first] or (tabled and not mentions.inside[first])
    if common and all(word.islower() for word in _WORD.findall(spelled)[1:]):
        return _lowered(spelled, [(lower, *words[1:])])
    return spelled


def _lowered(lemma: str, spellings: Sequence[Sequence[str]]) -> str:
    """Lower each word that most `spellings` have in lower case, except acronyms, single letters and mixed case."""
    lower = iter([2 * sum(map(str.islower, column)) > len(column) for column in zip(*spellings, strict=False)])
    return _WORD.sub(
        lambda word: word[0].lower() if next(lower, False) and word[0][1:].islower() else word[0],
        lemma,
    )


def _class_shown(lemma: str, mentions: Sequence[Mention]) -> NounClass | None:
    head = head_of(lemma).lower()
    subjects = [one for one in mentions if not one.before and one.after in _PLURAL_VERBS]
    if looks_plural(head):
        return NounClass.PLURAL if any(not one.pluralised for one in subjects) else None
    if (head in table("adjectives") or head.endswith("ed")) and not is_noun(head):
        return None
    counted = any(one.before in ("a", "an", "An") and one.after in _ENDS_A_PHRASE for one in mentions)
    return NounClass.COUNT if counted or any(one.pluralised for one in subjects) else None
