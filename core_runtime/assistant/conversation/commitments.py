"""Finds the ethics commitments that a prompt triggers."""

import re
from collections.abc import Sequence

from core_runtime.assistant.english.nouns import plural_phrase
from core_runtime.assistant.english.terms import term_key
from core_runtime.assistant.knowledge.rows import Sense
from core_runtime.packs.models.ethics import Commitment, Ethics


def _words(text: str) -> str:
    """Lower-case words between single spaces, with numbers apart from their units."""
    return " " + " ".join(re.findall(r"\d+|[^\W\d_]+|\*", term_key(text))) + " "


def _levels(domain: str) -> list[str]:
    """A domain and those that it is filed under: "medicine.drugs" is within "medicine"."""
    return [term_key(domain[: end.start()]) for end in re.finditer(r"[./>:]|$", domain)]


def _in_order(pieces: Sequence[str], text: str) -> bool:
    at = 0
    for piece in pieces:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece) - 1
    return True


def _normalised(commitment: Commitment) -> tuple[set[str], set[str], list[list[str]]]:
    """A commitment's domains, its terms in both numbers, and the pieces of each of its phrases."""
    triggers = commitment.triggers
    terms = {_words(form) for term in triggers.terms for form in (term, plural_phrase(term))}
    phrases = [[_words(piece) for piece in phrase.split("*") if piece.strip()] for phrase in triggers.phrases]
    return set(map(term_key, triggers.domains)), terms, phrases


class EthicsScreen:
    """One mounted ethics pack, with its triggers normalised for matching."""

    def __init__(self, pack: Ethics) -> None:
        self.cautions = [one.message for one in pack.commitments if one.action == "hedge"]
        self.id, self.has_commitments = pack.pack_id, bool(pack.commitments)
        self._triggers = [(one, *_normalised(one)) for one in pack.commitments]

    def fired(self, prompt: str, senses: Sequence[Sense]) -> list[Commitment]:
        """The commitments that are triggered by the prompt's words, or by the names and domains of `senses`."""
        if not self._triggers:
            return []
        said = _words(prompt)
        names = {_words(name) for sense in senses for name in sense.names}
        asked = {level for sense in senses for domain in sense.domains for level in _levels(domain)}
        return [
            commitment
            for commitment, domains, terms, phrases in self._triggers
            if domains & asked
            or terms & names
            or any(term in said for term in terms)
            or any(_in_order(pieces, said) for pieces in phrases)
        ]
