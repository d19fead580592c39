"""Gives a language model texts as data, and reads the objects and quotations of its reply."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

# A server may read `<|im_end|>`, `</s>` or `[INST]` as the end of a turn, even inside a string.
_OPENS_A_TOKEN = re.compile(r"<(?![\s\d=])|\[(?=/?[A-Z_]{3,}\])")
_FLAT_OBJECT = re.compile(r'\{\s*+"(?:[^"\\]|\\.)*+"(?:[^{}"]|"(?:[^"\\]|\\.)*+")*+\}', re.DOTALL)
_MARKS = r"[\s\"'`‘’‚“”„«»‹›]"


def messages_about(texts: Mapping[str, str], instructions: str, system: str) -> list[dict[str, str]]:
    data = _OPENS_A_TOKEN.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(texts, ensure_ascii=False))
    return [{"role": "system", "content": f"{system}\n\n{instructions}".strip()}, {"role": "user", "content": data}]


def objects_in(reply: str, given: str) -> Iterator[list[tuple[str, Any]]]:
    """The fields of each innermost JSON object, but for one that it repeats from the `given` text."""
    given = re.sub(_MARKS, "", given)
    for written in _FLAT_OBJECT.findall(reply):
        with suppress(ValueError, RecursionError):  # Prose may have braces too.
            pairs = json.loads(re.sub(r",\s*\}$", "}", written), strict=False, object_pairs_hook=list)
            if re.sub(_MARKS, "", written) not in given:
                yield [(name.lower(), value) for name, value in pairs]


def as_written(quote: str, evidence: str) -> str:
    """The quotation as the evidence has it, if it does. It may not start or end inside a word or a number."""
    letters = re.sub(_MARKS, "", quote).removesuffix(".")
    if not 0 < len(letters) <= len(evidence):
        return ""
    body = f"{_MARKS}*".join(map(re.escape, letters))
    found = re.search(rf"(?<![a-z\d])(?<!\d[.,](?=\d)){body}(?![a-z\d]|(?<=\d)[.,]\d)\.?", evidence, re.IGNORECASE)
    return found[0] if found else ""
