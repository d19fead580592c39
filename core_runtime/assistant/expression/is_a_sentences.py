"""The sentences "X is a Y" and "X is not a Y" in Koine Greek and Biblical Hebrew. No scholar has reviewed them."""

import re
from unicodedata import normalize

from core_runtime.packs.models.anchor_lens import Anchor

_GRAVE, _ACUTE, _CIRCUMFLEX, _DIAERESIS = "\u0300", "\u0301", "\u0342", "\u0308"
_ACCENT = re.compile(f"[{_ACUTE}{_CIRCUMFLEX}]")
_SYLLABLE = re.compile(f"(?:[αεου]ι|[αεηο]υ)(?!{_DIAERESIS})|[αεηιουω]")
_LAST_VOWEL = re.compile(f"[αεηιουω]{_DIAERESIS}?(?=[^αεηιουω]*$)")
# Each pair is the singular and the plural.
_ARTICLES = {"masculine": ("ὁ", "οἱ"), "feminine": ("ἡ", "αἱ"), "neuter": ("τὸ", "τὰ")}
_PRONOUNS = {"masculine": ("הוּא", "הֵם"), "feminine": ("הִיא", "הֵנָּה")}
_HEBREW_NOT = "לֹא"
_OPENING_DAGESH = re.compile("^([בגדכפת][\u05b0-\u05bb]*)\u05bc")
_RIGHT_TO_LEFT_ISOLATE, _END_OF_ISOLATE = "\u2067", "\u2069"


def _greek(subject: Anchor, kind: Anchor, negated: bool) -> list[str]:
    """Both nouns are nominative, and the article marks the subject. A neuter plural takes a singular verb."""
    opening = [_ARTICLES[subject.gender][subject.plural]] if subject.gender else []
    opening.append(_before_a_word(normalize("NFD", subject.original)))
    plural = subject.plural and subject.gender != "neuter"
    if negated:
        return [*opening, "οὐκ εἰσὶν" if plural else "οὐκ ἔστιν", kind.original]
    copula = ("εἰσιν", "εἰσίν") if plural else ("ἐστιν", "ἐστίν")
    return [*opening, *_with_enclitic(normalize("NFD", kind.original), *copula)]


def _accent(word: str) -> tuple[str, int]:
    """A decomposed word's accent, or "" for none, and the number of syllables after it."""
    found = _ACCENT.search(word)
    return (found[0], len(_SYLLABLE.findall(word, found.end()))) if found else ("", 0)


def _before_a_word(word: str) -> str:
    """An acute on the last syllable turns grave."""
    return word.replace(_ACUTE, _GRAVE) if _accent(word) == (_ACUTE, 0) else word


def _with_enclitic(word: str, unaccented: str, accented: str) -> tuple[str, str]:
    """A word and the two-syllable enclitic after it, which keeps its accent, loses it, or gives it to the word."""
    accent = _accent(word)
    if accent == (_ACUTE, 1) or (accent == (_CIRCUMFLEX, 1) and word.endswith(("ξ", "ψ"))):
        return word, accented
    return (_LAST_VOWEL.sub(rf"\g<0>{_ACUTE}", word) if accent[1] else word), unaccented


def _hebrew(subject: Anchor, kind: Anchor, negated: bool) -> list[str]:
    """A clause with no verb, closed by a pronoun that agrees with the subject.

    "Not" ends in a vowel, which softens the first letter of the next word.
    """
    softened = _OPENING_DAGESH.sub(r"\1", normalize("NFD", kind.original))
    words = [subject.original, *((_HEBREW_NOT, softened) if negated else (kind.original,))]
    return [*words, _PRONOUNS[subject.gender][subject.plural]] if subject.gender else words


# For each language: one decomposed word of its script, its grammar, and how its sentence is set among English ones.
_LANGUAGES = {
    "grc": (re.compile("[\u0386-\u03ce\u0300-\u0345]+"), _greek, "{}."),
    "he": (re.compile("[\u0591-\u05ea]+"), _hebrew, f"{_RIGHT_TO_LEFT_ISOLATE}{{}}.{_END_OF_ISOLATE}"),
}


def is_a_sentence(language: str, subject: Anchor, kind: Anchor, negated: bool) -> str | None:
    """The sentence in NFC, or None unless the anchors are two different single words in the language's script."""
    script, grammar, setting = _LANGUAGES[language]
    words = {normalize("NFD", anchor.original) for anchor in (subject, kind)}
    if len(words) < 2 or not all(map(script.fullmatch, words)):
        return None
    return normalize("NFC", setting.format(" ".join(grammar(subject, kind, negated))))
