"""Builds workbooks for tests."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl

SHEET = "xl/worksheets/sheet1.xml"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(stream := BytesIO())
    return stream.getvalue()


def edited(content, edit, part=SHEET):
    """The workbook with one part's bytes passed through `edit`."""
    with ZipFile(BytesIO(content)) as old, ZipFile(stream := BytesIO(), "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, edit(old.read(name)) if name == part else old.read(name))
    return stream.getvalue()
