"""The anchor lens: resolves Greek or Hebrew words in a prompt, and adds their meanings to a plan."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core_runtime.assistant.english.terms import listed, quoted, term_key
from core_runtime.assistant.expression.plan import Act, Move, Plan, note
from core_runtime.assistant.expression.spans import COMMA, Kind, Span, Spans, quote, say
from core_runtime.assistant.knowledge.rows import Evidence, GroundingSource
from core_runtime.assistant.reading.question import Question, Term
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.packs.models.anchor_lens import LANGUAGES, Anchor, AnchorLens, Homograph
from core_runtime.text.tokens import without_marks

_INVISIBLE = dict.fromkeys((*range(0x0591, 0x05B0), 0x05BD, 0x200E, 0x200F, *range(0x202A, 0x202F)))


def _spelling(word: str) -> str:
    """Normalise a word for lookup, ignoring case, Unicode form, Hebrew cantillation and Greek grave versus acute."""
    decomposed = unicodedata.normalize("NFD", word.casefold()).replace("\u0300", "\u0301").replace("\u05c7", "\u05b8")
    return unicodedata.normalize("NFC", decomposed.translate(_INVISIBLE))


@dataclass(frozen=True, slots=True)
class Morph:
    """A word of the prompt, resolved to its anchor."""

    term: Term
    anchor: Anchor


class Lens:
    """One mounted lens."""

    def __init__(self, pack: AnchorLens) -> None:
        self.id, self.substrate, self._language = pack.pack_id, pack.substrate, LANGUAGES.get(pack.substrate, "")
        self._tag = Span(Kind.PROVENANCE, f"[lens({pack.pack_id}):{pack.cognitive_mode}]")
        self._by_lemma: dict[str, list[Anchor]] = {}
        self._exact: dict[str, list[Anchor | Homograph]] = {}
        self._unmarked: dict[str, list[Anchor | Homograph]] = {}
        for anchor in pack.anchors:
            self._by_lemma.setdefault(term_key(anchor.lemma), []).append(anchor)
            words: list[tuple[str, Anchor | Homograph]] = [
                (form, anchor) for form in (anchor.original, anchor.transliteration, *anchor.forms)
            ]
            words += [(other.form, word) for other in anchor.homographs for word in (anchor, other)]
            for form, word in words:
                self._exact.setdefault(_spelling(form), []).append(word)
                self._unmarked.setdefault(without_marks(_spelling(form)), []).append(word)
        self.evidence = {row.id: row for row in map(self._cite, pack.anchors)}

    def anchors_of(self, lemma: str) -> Sequence[Anchor]:
        """The anchors for an English term."""
        return self._by_lemma.get(term_key(lemma), ())

    def resolve(self, term: Term) -> Morph | Refusal | None:
        """Find the anchor for a word: None if there is none, or a refusal if the spelling fits several words.

        A word typed without diacritics matches any marking. One typed with diacritics must match them.
        """
        spelling = _spelling(term.text)
        found = self._unmarked.get(spelling) if spelling == without_marks(spelling) else self._exact.get(spelling)
        words = list(dict.fromkeys(found or ()))
        if len(words) > 1:
            choices = listed([f"{word.original} ({word.sense})" for word in words], "or")
            message = (
                f"{quoted(term.text)} could be {choices}. Give the dictionary form with its marks, or ask in English."
            )
            return Refusal(RefusalReason.AMBIGUOUS, message, term.text, term.span)
        return Morph(term, words[0]) if words and isinstance(words[0], Anchor) else None

    def explain(self, morph: Morph) -> Move:
        """A sentence that says which anchor the prompt's word was matched to."""
        anchor, word = morph.anchor, Span(Kind.NAME, unicodedata.normalize("NFC", morph.term.text))
        plain = without_marks(_spelling(morph.term.text))
        language = f"{self._language} word"
        taken: Spans = (word, say(f"is a form of the {language}"), *_original(anchor))
        if plain == without_marks(_spelling(anchor.original)):
            taken = (*_original(anchor), say(f"is a {language}"))
        elif plain == without_marks(_spelling(anchor.transliteration)):
            taken = (say("the spelling"), quote(word.text), say(f"stands for the {language}"), _original(anchor)[0])
        return note(*taken, COMMA, say("which this lens anchors to"), quote(anchor.lemma))

    def gloss(self, anchor: Anchor, act: Act = Act.LENS) -> Move:
        meaning = (say("means"), Span(Kind.QUOTATION, quoted(anchor.sense.rstrip("."))))
        spans = (say(f"in {self._language}"), COMMA, *_original(anchor), *meaning, self._tag)
        return Move(act, spans, (self._cite(anchor),))

    def engage(self, plan: Plan, question: Question) -> Plan:
        """Append a sentence for each anchored term in the question. A plan with no grounding is returned unchanged."""
        if not self._by_lemma or plan.grounding is GroundingSource.NONE:
            return plan
        lemmas = dict.fromkeys(term_key(sense.lemma) for sense in question.senses)
        added = [self.gloss(anchor) for lemma in lemmas for anchor in self._by_lemma.get(lemma, ())]
        return replace(plan, moves=(*plan.moves, *added)) if added else plan

    def _cite(self, anchor: Anchor) -> Evidence:
        text = f"{anchor.original} ({anchor.transliteration}): {anchor.sense}"
        return Evidence(f"{self.id}:{anchor.original}", "anchor", text, anchor.source, GroundingSource.PACK, self.id)


def _original(anchor: Anchor) -> tuple[Span, Span]:
    return Span(Kind.NAME, anchor.original), Span(Kind.NAME, f"({anchor.transliteration})")
