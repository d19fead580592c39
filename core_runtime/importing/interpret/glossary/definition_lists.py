"""Reads the definition lists of an HTML page, or the `glossary` directives of a reStructuredText one."""

from core_runtime.assistant.english.terms import counted, quoted
from core_runtime.errors import InputError
from core_runtime.importing.interpret.glossary.glosses import definitions, gloss, glossary_blocks
from core_runtime.importing.interpret.grids import stated_record
from core_runtime.importing.parse.document import Block, Document
from core_runtime.importing.records import LeftOut, Reading, Remark

_IN_HTML = (
    {"term": "each <dt>", "definition": "its <dd>"},
    "outside the definition lists",
    "has no definition list. Put each term in <dt> and its definition in <dd>",
)
_IN_SPHINX = (
    {"term": "each term of a glossary directive", "definition": "the text indented under it"},
    "outside the glossary",
    "has no terms in a glossary directive. Indent them under '.. glossary::'",
)


def read_definition_lists(document: Document, *, sphinx: bool) -> Reading:
    columns, elsewhere, lacking = _IN_SPHINX if sphinx else _IN_HTML
    blocks, warnings, left_out = glossary_blocks(document)
    records, outside = [], []
    for block in blocks:
        if block.group != "dl" or (sphinx and "glossary" not in block.names):
            outside.append(LeftOut(block.line, gloss([block]), elsewhere))
            continue
        for terms, descriptions in definitions(block):
            text = "\n\n".join(filter(None, (gloss(one.children, spaced=True) for one in descriptions)))
            named = terms or [Block("label", descriptions[0].line)] * bool(text)
            records += [stated_record(term.line, term.text.rstrip(": "), text) for term in named]
    if not records:
        raise InputError(f"{document.path}:1: {lacking}.")
    if words := " ".join(one.text for one in outside).split():
        reason = f"{counted(len(words), 'word')} {elsewhere} left out: {quoted(' '.join(words), 60)}"
        warnings.append(Remark(outside[0].line, "", reason))
    return Reading(records, columns, encoding=document.encoding, warnings=tuple(warnings), left_out=left_out + outside)
