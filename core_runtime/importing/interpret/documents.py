"""Reads a page or a folder of pages as what it is: documents, questions with their answers, or a glossary."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.interpret.held_back import held_whole, how_to_include
from core_runtime.importing.interpret.held_pages import page_held_back
from core_runtime.importing.interpret.page_kinds import is_glossary, is_named_glossary
from core_runtime.importing.interpret.pages import SourceFile, open_files, safe_name
from core_runtime.importing.interpret.sections import cut, is_faq
from core_runtime.importing.records import LeftOut, Line, Options, Reading, Remark, Section, place

_LINES_IN_A_PAGE = 1 << 32


def read_documents(
    source: Path, options: Options, as_glossary: Callable[[Path, Options], Reading] | None = None
) -> Reading:
    """`as_glossary` reads the same format as a glossary, if it can hold one."""
    if not source.is_dir() and (held := page_held_back(source, None, options)):
        raise held_whole(source, held)
    names_columns = options.term or options.definition or options.parent
    if options.kind in ("glossary", "table") or (not options.kind and (names_columns or is_named_glossary(source))):
        if not as_glossary:
            fix = "Import it with --as documents and no column flags, or copy its table to a sheet"
            raise InputError(f"{source}: a {source.suffix} file is read only as documents or an FAQ. {fix}.")
        return as_glossary(source, options)
    files = open_files(source, options)
    if as_glossary and not options.kind and is_glossary(source, files):
        return as_glossary(source, options)
    return _reading(source, files, options)


def _reading(source: Path, files: Sequence[SourceFile], options: Options) -> Reading:
    sections: list[Section] = []
    left_out: list[LeftOut] = []
    skipped: list[Remark] = []
    warnings: list[Remark] = []
    faqs = []
    in_folder = source.is_dir()
    folder = f"{safe_name(source.resolve().name)}/" if in_folder else ""
    stems = Counter(_stem(file) for file in files if file.document)
    for order, file in enumerate(files):

        def line(number: int, order: int = order, part: str = file.part) -> int:
            return Line(order * _LINES_IN_A_PAGE + number, number, part) if in_folder else number

        if not (document := file.document):
            number, _, cause = file.problem.partition(" ")
            skipped.append(Remark(line(int(number.rstrip(":") or 1)), "", file.held or cause.rstrip(".")))
            continue
        faq = options.kind == "faq" or ((in_folder or not options.kind) and is_faq(document, file.name))
        page_id = _stem(file) if stems[_stem(file)] == 1 else file.part
        found, unused = cut(document, file.name, page_id, folder + file.part, faq=faq)
        sections += [replace(one, line=line(one.line)) for one in found]
        left_out += [replace(one, line=line(one.line)) for one in (*document.left_out, *unused)]
        warnings += [replace(one, line=line(one.line)) for one in document.warnings]
        if found:
            faqs.append(faq)
        else:
            skipped.append(Remark(line(1), document.title, "a page with no text under its headings"))
    if not sections:
        reasons = "".join(f"\n{place(source, remark.line)}: {remark.reason}." for remark in skipped[:10])
        reasons = "\n".join([reasons, *how_to_include(skipped)])
        raise InputError(f"{source}: holds no text to import. Name a document, or a folder of them.{reasons}")
    encodings = sorted({file.document.encoding for file in files if file.document} - {""})
    return Reading(
        (),
        encoding=", ".join(encodings) or "utf-8",
        warnings=tuple(warnings),
        kind=options.kind or ("faq" if all(faqs) else "documents"),
        sections=sections,
        skipped=skipped,
        left_out=sorted(left_out, key=lambda one: one.line),
    )


def _stem(file: SourceFile) -> str:
    return re.sub(r"\s+", "-", file.part.rpartition(".")[0])
