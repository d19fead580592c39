"""Small Word and PDF files for tests, and what outside programs show of them."""

import os
import re
import shutil
import subprocess
import zlib
from io import BytesIO

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls


def program(name):
    """An outside program to compare with. Without it the test is skipped, unless CI requires it."""
    if not (path := shutil.which(os.environ.get("CORE_CHROMIUM", name) if name == "chromium" else name)):
        (pytest.fail if os.environ.get("CORE_REQUIRE_OFFICE") else pytest.skip)(f"{name} is not installed")
    return path


def read_by_poppler(path):
    return subprocess.run([program("pdftotext"), "-layout", path, "-"], check=True, capture_output=True).stdout.decode()


def words(text):
    return re.findall(r"\w+", text)


def served(desk, content, name):
    """The text of a file's passages, and the warnings about it, with those of the account of its text."""
    report = desk.run(content, name=name, kind="documents")
    warnings = [*report.warnings, *report.text.unaccounted_places, *report.text.added_places, *report.text.unchecked]
    return "\n\n".join(row["text"] for row in desk.pack.rows("passages.jsonl")), warnings


def saved(document):
    document.save(stream := BytesIO())
    return stream.getvalue()


def word_file(body, *, numbering="", footnotes="", styles=""):
    """A document from the XML of its body."""
    document = docx.Document()
    parents = (document.element.body, document.part.numbering_part.element, document.styles.element)
    for parent, xml in zip(parents, (body, numbering, styles), strict=True):
        at = next((at for at, one in enumerate(parent) if one.tag.endswith(("}sectPr", "}num"))), len(parent))
        parent[at:at] = list(parse_xml(f"<w:x {nsdecls('w')}>{xml}</w:x>"))
    if footnotes:
        blob = f"<w:footnotes {nsdecls('w')}>{footnotes}</w:footnotes>".encode()
        part = Part(PackURI("/word/footnotes.xml"), "application/xml", blob, document.part.package)
        document.part.relate_to(part, "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes")
    return saved(document)


def printed(text, top, *, left=72, size=10, bold=False, code=False):
    return f"BT /{'C' if code else 'B' if bold else 'R'} {size} Tf {left} {792 - top} Td ({text}) Tj ET\n"


SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID 0 EI Q\n"


def pdf_file(*pages, trailer="", link="", annotations=""):
    """A PDF from what each page draws. With `link`, all of every page links to that address."""
    font = "/{}<</Type/Font/Subtype/Type1/BaseFont/{}/Encoding/WinAnsiEncoding>>"
    fonts = "".join(map(font.format, "RBC", ("Helvetica", "Helvetica-Bold", "Courier")))
    fonts += "/S<</Type/Font/Subtype/Type1/BaseFont/Symbol>>/Z<</Type/Font/Subtype/Type1/BaseFont/ZapfDingbats>>"
    resources = f"/MediaBox[0 0 612 792]/Resources<</Font<<{fonts}>>>>"
    if link:
        annotations += f"<</Subtype/Link/Rect[0 0 612 792]/A<</S/URI/URI({link})>>>>"
    resources += f"/Annots[{annotations}]"
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode()]
    for page in pages:
        packed = zlib.compress(page.encode("cp1252"))
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects) + 2} 0 R>>".encode())
        objects.append(b"<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream" % (len(packed), packed))
    content, table = b"%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, start=1):
        table += f"{len(content):010} 00000 n \n"
        content += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(content)}\n%%EOF\n"
    return content + (table + end).encode()
