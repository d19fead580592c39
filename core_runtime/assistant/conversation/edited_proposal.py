"""A proposal in a reviewer's words."""

from dataclasses import replace

from core_runtime import limits
from core_runtime.assistant.conversation.proposal import Proposal
from core_runtime.assistant.conversation.proposal_builder import correct, reserved_mark
from core_runtime.assistant.expression.definitions import define_sense
from core_runtime.assistant.expression.spans import sentence
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Sense
from core_runtime.assistant.reading.corrections import Correction
from core_runtime.assistant.reading.reader import Reader
from core_runtime.assistant.reading.refusal import Refusal
from core_runtime.assistant.reasoning.vault import Vault
from core_runtime.errors import InputError


def checked_text(name: str, text: str, most: int) -> str:
    """A reviewer's text as it goes into a pack. Raises for one that is empty, too long or imitates CORE's marks."""
    if not (text := "\n".join(line.rstrip() for line in text.splitlines()).strip()):
        raise InputError(f"The {name} is empty. Write it.")
    if len(text) > most:
        raise InputError(f"The {name} has {len(text):,} characters, and the limit is {most:,}. Shorten it.")
    if control := next((one for one in text if (one < " " and one not in "\n\t") or "\ud800" <= one <= "\udfff"), None):
        raise InputError(f"The {name} holds {control!a}, which cannot be printed. Remove it.")
    if mark := reserved_mark(text):
        raise InputError(f"The {name} holds “{mark}”, which is one of CORE's own marks. Leave it out.")
    return text


def reworded(proposal: Proposal, wording: str, knowledge: Knowledge) -> Proposal:
    """For an entry, `wording` is its definition. For a fact, it is a sentence that is read as a correction is."""
    wording = checked_text("wording", wording, limits.CORRECTION_CHARACTERS)
    if proposal.kind == "fact":
        return _as_a_fact(wording, knowledge)
    edited = replace(proposal, gloss=wording)
    overlaid, new = edited.laid_over(knowledge)
    assert isinstance(new, Sense)
    return replace(edited, text=sentence(define_sense(overlaid, new)[0].spans))


def _as_a_fact(wording: str, knowledge: Knowledge) -> Proposal:
    read = Reader(knowledge).read(f"No, {wording}")
    if not (isinstance(read, Correction) and read.claim):
        raise InputError("That is not one fact between known terms. Write it as in “A weir is not a dam.”")
    reply, proposal = correct(read, knowledge, Vault(), None)
    if proposal is None:
        raise InputError(reply.message if isinstance(reply, Refusal) else "The packs settle that already. Reject it.")
    return proposal
