"""Scans a workbook's XML before openpyxl does, for the limits, merged ranges and formulas with no result."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn
from xml.parsers import expat
from zipfile import ZipFile

from core_runtime import limits
from core_runtime.errors import InputError

_XML_STARTS = (b"<", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff", b"\x00<")
_NO_TEXT = re.compile(r"\.vml$|(?:^|/)media/")
_SPARE_BYTES = 1 << 20


@dataclass(slots=True)
class SheetNotes:
    """One XML file's merged ranges, and its formulas that have no saved result."""

    merged: list[str] = field(default_factory=list)
    uncalculated: set[str] = field(default_factory=set)


def inspect_archive(archive: ZipFile, path: Path, suffix: str = ".xlsx") -> dict[str, SheetNotes]:
    """Each XML part by name. `zipfile` reads no more than a member declares, so declared sizes can be trusted."""
    if sum(member.file_size for member in archive.infolist()) > limits.FILE_BYTES:
        raise InputError(f"{path}: unpacks to more than the limit of {limits.FILE_BYTES >> 20} MB per file. Split it.")
    growth = sum(
        max(0, one.file_size - limits.UNPACKED_RATIO * one.compress_size)
        for one in archive.infolist()
        if not _NO_TEXT.search(one.filename)
    )
    if growth > _SPARE_BYTES:
        cause = f"unpacks to more than the limit of {limits.UNPACKED_RATIO} times its size"
        raise InputError(f"{path}: {cause}. Delete its empty or repeated parts, or split it.")
    parts = {}
    scanner = _Scanner(path, suffix)
    for member in archive.infolist():
        with archive.open(member) as stream:
            is_xml = stream.read(512).lstrip().startswith(_XML_STARTS) or member.filename.endswith((".xml", ".rels"))
            if is_xml and not _NO_TEXT.search(member.filename):
                parts[member.filename] = scanner.part = SheetNotes()
                parser = expat.ParserCreate(namespace_separator=" ")
                parser.StartDoctypeDeclHandler = scanner.doctype
                parser.StartElementHandler, parser.EndElementHandler = scanner.start, scanner.end
                parser.CharacterDataHandler = scanner.text
                stream.seek(0)
                parser.ParseFile(stream)
    return parts


class _Scanner:
    def __init__(self, path: Path, suffix: str) -> None:
        self.path, self.suffix = path, suffix
        self.part = SheetNotes()
        self.open: list[str] = []
        self.elements = self.paragraphs = 0
        self.most = limits.WORKBOOK_ELEMENTS if suffix == ".xlsx" else limits.WORD_ELEMENTS
        self.cell: dict[str, str] = {}

    def doctype(self, *_: object) -> NoReturn:
        cause = "declares XML entities or a document type, which no office program writes"
        raise InputError(f"{self.path}: {cause}. Open it and save it again as {self.suffix}.")

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self.open.append(tag := name.rpartition(" ")[2])
        self.elements += 1
        if len(self.open) > limits.NESTING:
            raise InputError(
                f"{self.path}: nested past the limit of {limits.NESTING} levels. Save it again as {self.suffix}."
            )
        if self.elements > self.most:
            cause = f"holds more than the limit of {self.most:,} XML elements"
            fix = "Save the glossary's sheet as CSV" if self.suffix == ".xlsx" else "Split it"
            raise InputError(f"{self.path}: {cause}. {fix}.")
        if tag == "c":
            self.cell = attributes
        elif tag in ("p", "tc"):
            self.paragraphs += 1
            if self.paragraphs > limits.WORD_PARAGRAPHS:
                cause = f"holds more than the limit of {limits.WORD_PARAGRAPHS:,} paragraphs and table cells"
                raise InputError(f"{self.path}: {cause}. Split it.")
        elif tag == "f" and "r" in self.cell and self.cell.get("t") != "str":
            self.part.uncalculated.add(self.cell["r"])
        elif tag == "mergeCell":
            self.part.merged.append(attributes["ref"])

    def text(self, _: str) -> None:
        if self.open[-1] in ("v", "t"):
            self.part.uncalculated.discard(self.cell.get("r", ""))

    def end(self, _: str) -> None:
        if self.open.pop() == "c":
            self.cell = {}
