"""Holds the XML of a workbook or a Word document to the limits, before a library loads it."""

import re
from pathlib import Path
from typing import NoReturn
from xml.parsers import expat
from zipfile import ZipFile

from core_runtime import limits
from core_runtime.errors import InputError

_XML_STARTS = (b"<", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff", b"\x00<")
_NO_TEXT = re.compile(r"\.vml$|(?:^|/)media/")
_SPARE_BYTES = 1 << 20


def check_archive(archive: ZipFile, path: Path, suffix: str) -> None:
    """`zipfile` reads no more than a member declares, so declared sizes can be trusted."""
    if sum(member.file_size for member in archive.infolist()) > limits.FILE_BYTES:
        raise InputError(f"{path}: unpacks to more than the limit of {limits.FILE_BYTES >> 20} MB per file. Split it.")
    with_text = [member for member in archive.infolist() if not _NO_TEXT.search(member.filename)]
    growth = sum(max(0, one.file_size - limits.UNPACKED_RATIO * one.compress_size) for one in with_text)
    if growth > _SPARE_BYTES:
        cause = f"unpacks to more than the limit of {limits.UNPACKED_RATIO} times its size"
        raise InputError(f"{path}: {cause}. Delete its empty or repeated parts, or split it.")
    scanner = _Scanner(path, suffix)
    for member in with_text:
        with archive.open(member) as stream:
            if stream.read(512).lstrip().startswith(_XML_STARTS) or member.filename.endswith((".xml", ".rels")):
                parser = expat.ParserCreate(namespace_separator=" ")
                parser.StartDoctypeDeclHandler = scanner.doctype
                parser.StartElementHandler, parser.EndElementHandler = scanner.start, scanner.end
                stream.seek(0)
                parser.ParseFile(stream)


class _Scanner:
    def __init__(self, path: Path, suffix: str) -> None:
        self.path, self.suffix = path, suffix
        self.depth = self.elements = self.paragraphs = 0
        self.most = limits.WORKBOOK_ELEMENTS if suffix == ".xlsx" else limits.WORD_ELEMENTS

    def doctype(self, *_: object) -> NoReturn:
        cause = "declares XML entities or a document type, which no office program writes"
        raise InputError(f"{self.path}: {cause}. Open it and save it again as {self.suffix}.")

    def start(self, name: str, _: dict[str, str]) -> None:
        self.depth += 1
        self.elements += 1
        if self.depth > limits.NESTING:
            raise InputError(
                f"{self.path}: nested past the limit of {limits.NESTING} levels. Save it again as {self.suffix}."
            )
        if self.elements > self.most:
            cause = f"holds more than the limit of {self.most:,} XML elements"
            fix = "Save the glossary's sheet as CSV" if self.suffix == ".xlsx" else "Split it"
            raise InputError(f"{self.path}: {cause}. {fix}.")
        if name.rpartition(" ")[2] in ("p", "tc"):
            self.paragraphs += 1
            if self.paragraphs > limits.WORD_PARAGRAPHS:
                cause = f"holds more than the limit of {limits.WORD_PARAGRAPHS:,} paragraphs and table cells"
                raise InputError(f"{self.path}: {cause}. Split it.")

    def end(self, _: str) -> None:
        self.depth -= 1
