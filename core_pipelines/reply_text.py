"""A response as plain text, which also reads well as Markdown: for the terminal and both protocols."""

import re

from core_runtime import ChatResponse, Offer
from core_runtime.assistant.english.terms import first_of, listed, quoted
from core_runtime.assistant.expression.plan import DRAFT

_LONG_ADDRESS = re.compile(r"(?<=\S) \((https?://(?:[^\s()]|\([^\s()]*\)){33,})\)")
_MOST_NAMED = 8


def reply_text(response: ChatResponse) -> str:
    """The first offer comes before the refusal that names them all. Long addresses are numbered, and go last."""
    addresses: dict[str, int] = {}
    parts = [*(_shown(response.offers[0]) if response.offers else ()), response.surface]
    if response.offers and response.surface.startswith(DRAFT):
        parts.insert(0, DRAFT)
    parts[:0] = response.notices
    text = _LONG_ADDRESS.sub(lambda one: f" [{addresses.setdefault(one[1], len(addresses) + 1)}]", "\n\n".join(parts))
    return "\n".join([text, *[""] * bool(addresses), *(f"[{at}]: {address}" for address, at in addresses.items())])


def marked_text(offer: Offer) -> str:
    return offer.text[slice(*offer.highlight)] if offer.highlight else offer.text


def _shown(offer: Offer) -> list[str]:
    marked = marked_text(offer)
    quotation = "\n".join(f"> {line}".rstrip() for line in marked.splitlines())
    source = " ".join(dict.fromkeys(filter(None, (offer.source, offer.url))))
    parts = [f"This search result may help, from “{offer.title}”:\n{quotation}", f"Source: {source}"]
    if marked != offer.text:
        parts.append(f"The whole passage:\n{offer.text}")
    if titles := [quoted(name.rpartition(" > ")[2], 120) for name in offer.leads_to]:
        parts.append(f"It goes on under {listed(first_of(titles, _MOST_NAMED))}. Ask for one by name.")
    return parts
