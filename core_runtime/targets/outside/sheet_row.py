"""A row of a golden sheet, a log or recorded answers, under the names that people and other eval tools use. No I/O."""

import ast
import json
import re
import unicodedata
import warnings
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from core_runtime import limits
from core_runtime.errors import InputError

_ASKED = "prompt|question|query|input|request|message|utterance|q"
_SAID = "answer|response|output|reply|completion|prediction|a"
_RIGHT = "reference|ref|expected|ground_?truth|gold|golden|ideal|correct|target|true|approved"
_NAMES = {
    "prompt": ("(user_)?(question|query)", f"((user|customer|test|eval)_?)?({_ASKED})s?(_text)?|user"),
    "answer": (f"((actual|generated|model|bot|assistant|ai|llm|final)_?)?({_SAID})s?(_text)?|assistant",),
    "reference": (
        f"({_RIGHT})_?({_SAID})s?|ground_?truths?",
        f"reference|({_RIGHT})_?(result|text|fact)s?|expected|ideal|gold",
    ),
    "contexts": ("retriev(ed|al)_?(context|passage|chunk|document|doc)s?|contexts", "context|passages|chunks"),
    "messages": ("messages", "conversation|turns|(chat_|conversation_)?history"),
    **{name: (name,) for name in ("setup", "voice", "system", "contains", "excludes", "matches", "assert")},
}
"""For each field, the names of its column. Where a row has several, an earlier pattern wins."""
_PATTERNS = [(field, re.compile(name)) for field, names in _NAMES.items() for name in names]
_WRAPPERS = ("vars", "inputs", "outputs", "request")
_TEXT_KEYS = ("content", "text", "page_content", "output", "answer", "value", "message", "choices")
_ROLES = {"human": "user", "ai": "assistant", "bot": "assistant", "model": "assistant", "gpt": "assistant"}
_LIST = re.compile(r"""\[\s*(?:["'{]|\]$)""")
_ASSERTION = re.compile(
    r"(?s)((?:not-)?(?:i?contains(?:-[a-z]+)?|is-[a-z-]+|equals|regex|starts-with|similar|factuality|llm-rubric|grade"
    r"|javascript|python|fn|eval|file|webhook|latency|cost|levenshtein|rouge-n|bleu|perplexity|classifier|moderation"
    r"|answer-relevance|context-[a-z]+|model-graded-[a-z]+|g-eval))(?:\([\d.]+\))?(?::\s*(.*))?"
)


class SheetRow(NamedTuple):
    """`setup` has the user's earlier turns. `reference` is None if the row has no such column.

    `checks` are by the name of a built-in scorer, or else of an assertion that CORE cannot make.
    """

    line: int
    prompt: str
    answer: str
    reference: str | None
    contexts: tuple[str, ...]
    setup: tuple[str, ...]
    voice: str
    checks: tuple[tuple[str, str], ...]
    metadata: Mapping[str, Any]

    @property
    def metadata_json(self) -> str | None:
        return json.dumps(self.metadata, ensure_ascii=False) if self.metadata else None


def column_name(header: str) -> str:
    """In snake case, without a note in brackets or the name of what wraps it."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", unicodedata.normalize("NFKC", header)).lower()
    return (
        re.sub(rf"^(?:{'|'.join(_WRAPPERS)})\.|\(.*\)", "", name).strip().strip(" *?:#").translate({32: "_", 45: "_"})
    )


def fields_of(headers: tuple[str, ...]) -> dict[str, str]:
    """The header that holds each field."""
    found: dict[str, str] = {}
    names = {header: column_name(header) for header in headers}
    for field, pattern in _PATTERNS:
        for header, name in names.items():
            if pattern.fullmatch(name) and (name != "messages" or field == name):
                found.setdefault(field, header)
    return found


def sheet_row(line: int, cells: object) -> SheetRow:
    """An error never quotes the row, which may be a log's."""
    if not isinstance(cells, dict):
        raise InputError("the row is not an object. Put its keys in braces.")
    rest = dict(cells)
    for wrapper in _WRAPPERS:
        if isinstance(rest.get(wrapper), dict):
            rest = rest.pop(wrapper) | rest
    own = {field: rest.pop(header) for field, header in fields_of(tuple(rest)).items()}
    turns = list(_turns(own.get("messages")))
    if _is_a_conversation(asked := _parsed(own.get("prompt"))):
        turns += _turns(asked)
    elif (prompt := _text(own.get("prompt"))) and [text for role, text in turns if role == "user"][-1:] != [prompt]:
        turns.append(("user", prompt))
    if not (users := [at for at, (role, text) in enumerate(turns) if role == "user" and text]):
        raise InputError("the row has no question. Give it a `prompt`, or `messages` with a user's turn.")
    *setup, prompt = (turns[at][1] for at in users)
    after = turns[users[-1] :]
    answer = _text(own.get("answer")) or next((text for role, text in after[::-1] if role == "assistant"), "")
    contexts = _texts(own.get("contexts"), r"\Z") or tuple(text for role, text in after if role == "tool" and text)
    checks = list(_checks(own, rest))
    references = [*_texts(own.get("reference"), r"\Z"), *(text for name, text in checks if name == "reference")]
    if max(len(prompt), len(reference := "\n".join(references))) > limits.CHECKED_CHARACTERS:
        raise InputError(f"its question or reference is over {limits.CHECKED_CHARACTERS:,} characters. Shorten it.")
    if sum(map(len, contexts)) > limits.SOURCE_CHARACTERS:
        raise InputError(f"its contexts are over {limits.SOURCE_CHARACTERS:,} characters. Keep fewer.")
    return SheetRow(
        *(line, prompt, answer, reference if references or "reference" in own else None, contexts),
        *((*_texts(own.get("setup"), "\n"), *setup), _text(own.get("voice"))),
        tuple(one for one in checks if one[0] != "reference"),
        {name: value for name, value in rest.items() if value not in ("", None)},
    )


def _parsed(cell: Any) -> Any:
    """A cell may hold a list as JSON or Python writes it, or as NumPy does, with no commas."""
    if not isinstance(cell, str) or not (_LIST.match(cell := cell.strip()) and cell.endswith("]")):
        return cell
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(re.sub(r"""(?<=['"}])\n (?=['"{])""", ",", cell.replace("\xa0", " ")))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return cell


def _text(value: Any) -> str:
    """Of a cell, a message, a document, or a list of parts."""
    if isinstance(value, dict):
        if not (key := next((key for key in _TEXT_KEYS if key in value), None)):
            raise InputError("an object stands for a text, and has no `text` or `content`. Give it one.")
        return _text(value[key])
    if isinstance(value, list):
        parts = (one for one in value if not isinstance(one, dict) or "type" not in one or one.keys() & _TEXT_KEYS)
        return "\n".join(filter(None, map(_text, parts)))
    return "" if value is None or value != value else str(value).strip()


def _texts(cell: Any, between: str) -> tuple[str, ...]:
    value = _parsed(cell)
    items = value if isinstance(value, list) else re.split(between, _text(value))
    return tuple(filter(None, map(_text, items)))


def _is_a_conversation(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(one, dict) and _role(one) == "user" for one in value)


def _role(message: Mapping[str, Any]) -> str:
    role = str(message.get("role") or message.get("type") or message.get("from")).lower()
    return _ROLES.get(role, role)


def _turns(cell: Any) -> Iterator[tuple[str, str]]:
    for one in value if isinstance(value := _parsed(cell), list) else ():
        yield (_role(one), _text([one | {"type": ""}])) if isinstance(one, dict) else ("user", _text(one))


def _checks(own: Mapping[str, Any], rest: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """CORE's own columns, and promptfoo's assertions. One with no prefix is a reference."""
    for name in ("contains", "excludes", "matches"):
        yield from ((name, text) for text in _texts(own.get(name), "\n" if name == "matches" else r"[|\n]"))
    for name, cell in rest.items():
        if re.fullmatch(r"__expected\d*", name.strip().lower()) and (text := _text(cell)):
            found = _ASSERTION.fullmatch(text)
            yield from _asserted(found[1], found[2]) if found else [("reference", text)]
    for one in listed if isinstance(listed := _parsed(own.get("assert")), list) else ():
        yield from _asserted(str(one.get("type")), one.get("value")) if isinstance(one, dict) else [("assert", "")]


def _asserted(kind: str, value: Any) -> list[tuple[str, str]]:
    kind, text = kind.replace("icontains", "contains"), _text(value)
    if kind in ("contains-all", "not-contains-any"):
        return [("excludes" if "not" in kind else "contains", one) for one in _texts(value, ",")]
    if kind == "contains-any":
        return [("matches", "(?i)" + "|".join(rf"(?<!\w){re.escape(one)}(?!\d)" for one in _texts(value, ",")))]
    if kind == "starts-with":
        return [("matches", f"^{re.escape(text)}")]
    same = {"not-contains": "excludes", "regex": "matches", "is-refusal": "refusal"}
    is_reference = kind in ("equals", "similar", "factuality", "model-graded-factuality")
    return [("reference" if is_reference else same.get(kind, kind), text)]
