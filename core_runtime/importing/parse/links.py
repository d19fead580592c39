"""The addresses of links and images in a cell, which plain text would lose."""

import html
import re

from core_runtime.importing.parse.markup import Plain

_MARKDOWN = re.compile(
    r"(`[^`\n]+`)|(?:!|(?<![^\W_])(?<!\]))\[([^\[\]]{0,500})\]"
    r"""\(<?((?:[^\s()<>]|\([^\s()]*\))++)>?(?: +("[^"\n]*"|'[^'\n]*'))?\)"""
)
_ADDRESS = r"""\s*=\s*(?:"([^"<>]*)"|'([^'<>]*)'|([^\s"'<>]+))"""
_ANCHOR = re.compile(rf"<a\s[^<>]*?\bhref{_ADDRESS}[^<>]*>((?:(?!</?a[\s>]).)*+)</a>", re.IGNORECASE | re.DOTALL)
_IMAGE = re.compile(rf"<img\s[^<>]*?\bsrc{_ADDRESS}[^<>]*>", re.IGNORECASE)
_ALT = re.compile(rf"\balt{_ADDRESS}", re.IGNORECASE)


def link_addresses(text: str) -> list[str]:
    if isinstance(text, Plain) or ("](" not in text and "<" not in text):
        return []
    markdown = [" ".join(filter(None, found.group(3, 4))) for found in _MARKDOWN.finditer(text) if found[3]]
    return [*markdown, *(_value(found) for tag in (_ANCHOR, _IMAGE) for found in tag.finditer(text))]


def with_addresses(text: str) -> str:
    """The same markup, with each link and image written as its words and then its address in brackets."""
    text = _MARKDOWN.sub(lambda found: found[1] or _shown(found[2], " ".join(filter(None, found.group(3, 4)))), text)
    text = _IMAGE.sub(lambda found: f"<span>{_shown(_value(_ALT.search(found[0])), _value(found))}</span>", text)
    return _ANCHOR.sub(lambda found: f"<span>{_shown(found[4], _value(found))}</span>", text)


def _value(attribute: re.Match[str] | None) -> str:
    return (attribute[1] or attribute[2] or attribute[3] or "") if attribute else ""


def _shown(words: str, address: str) -> str:
    if not address or html.unescape(words).strip() == re.sub(r"^(?:mailto|tel):", "", html.unescape(address)):
        return words
    return f"{words} ({address})" if words.strip() else address
