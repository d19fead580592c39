"""Reads a page or a folder of pages as what it is: documents, questions with their answers, or a glossary."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.formats import DOCUMENT_SUFFIXES, HTML, MARKDOWN, RST
from core_runtime.importing.interpret.glossary.page import read_definition_lists, read_page, read_pages
from core_runtime.importing.interpret.held_back import how_to_include
from core_runtime.importing.interpret.page_kinds import is_glossary
from core_runtime.importing.interpret.pages import SourceFile, encodings_of, open_files
from core_runtime.importing.interpret.sections import cut, is_faq
from core_runtime.importing.records import Options, Reading, Remark, causes, line_in, safe_name


def read(source: Path, options: Options) -> Reading:
    suffix = ".md" if source.is_dir() else source.suffix.lower()
    names_columns = options.term or options.definition or options.parent
    wants_terms = options.kind in ("glossary", "table") or (not options.kind and names_columns)
    if wants_terms and suffix not in (*MARKDOWN.suffixes, *HTML.suffixes, *RST.suffixes):
        fix = "Import it with --as documents and no column flags, or copy its table to a sheet"
        raise InputError(f"{source}: a {source.suffix} file is read only as documents or an FAQ. {fix}.")
    files = open_files(source, options, MARKDOWN.suffixes if wants_terms else DOCUMENT_SUFFIXES)
    if not wants_terms and (options.kind or not is_glossary(source, files)):
        return _reading(source, files, options)
    if source.is_dir() or not (page := files[0].document):
        return read_pages(source, files, options)
    if suffix in MARKDOWN.suffixes:
        return read_page(page, options)
    return read_definition_lists(page, sphinx=suffix in RST.suffixes)


def _reading(source: Path, files: Sequence[SourceFile], options: Options) -> Reading:
    reading, in_folder, faqs = Reading(encoding=encodings_of(files)), source.is_dir(), []
    folder = f"{safe_name(source.resolve().name)}/" if in_folder else ""
    stems = Counter(_stem(file) for file in files if file.document)
    for order, file in enumerate(files):
        line: Callable[[int], int] = partial(line_in, order, file.part) if in_folder else int
        if not (document := file.document):
            reading.skipped.append(Remark(line(file.line), "", file.skip))
            continue
        faq = options.kind == "faq" or ((in_folder or not options.kind) and is_faq(document, file.name))
        page_id = _stem(file) if stems[_stem(file)] == 1 else file.part
        found, unused = cut(document, file.name, page_id, folder + file.part, faq=faq)
        reading.sections += (replace(one, line=line(one.line)) for one in found)
        reading.left_out += (replace(one, line=line(one.line)) for one in (*document.left_out, *unused))
        reading.warnings += (replace(one, line=line(one.line)) for one in document.warnings)
        reading.restated += (replace(one, line=line(one.line)) for one in document.restated)
        if found:
            faqs.append(faq)
        else:
            reading.skipped.append(Remark(line(1), document.title, "a page with no text under its headings"))
    if not reading.sections:
        reasons = "\n".join([causes(source, reading.skipped), *how_to_include(reading.skipped)])
        raise InputError(f"{source}: holds no text to import. Name a document, or a folder of them.{reasons}")
    reading.left_out.sort(key=lambda one: one.line)
    return replace(reading, kind=options.kind or ("faq" if all(faqs) else "documents"))


def _stem(file: SourceFile) -> str:
    return re.sub(r"\s+", "-", file.part.rpartition(".")[0])
