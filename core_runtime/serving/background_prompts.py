"""Tells the prompts that a chat front end writes for itself, as for a title or tags, from those that people ask.

The protocol does not mark them. But they are about the conversation, so they quote it or say what to make of it.
"""

import re

_TEMPLATE = re.compile(r"(?i)\A\s*(?:#+ *(?:task|instructions?)\b|your task is to\b)|</(?:chat_?history|conversation)>")
_SPEAKERS = [
    re.compile(rf"""(?im)(?:^\W{{0,6}}(?:{names})\W{{0,3}}[:>]|["']role["']: ?["'](?:{names})["'])""")
    for names in ("user|human", "assistant|ai|response")
]
_ORDER = re.compile(
    r"(?i)\s*(?:please )?(?:generate|create|write|given?|provide|suggest|summari[sz]e|analy[sz]e|based on|here is)\b"
)
_LABEL = re.compile(r"(?i)\b(?:title|tags|summar\w+|follow-up questions|a name)\b")
_ITS_SUBJECT = re.compile(r"(?i)\b(?:this|the|our|following|above) (?:conversation|chat|discussion)\b|\d[ -]words?\b")


def is_background(prompt: str) -> bool:
    quotes_it = all(speaker.search(prompt) for speaker in _SPEAKERS)
    names_it = _ORDER.match(prompt) and _LABEL.search(prompt) and _ITS_SUBJECT.search(prompt)
    return bool(quotes_it or names_it or _TEMPLATE.search(prompt))
