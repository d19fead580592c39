"""Any bytes give a report or an error that names the cause, within the limits."""

import json
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core_runtime import limits
from core_runtime.errors import InputError
from tests.importing.workbooks import SHEET, edited, saved, workbook

BOOK = saved(workbook(Terms=[["term", "definition"], ["loaf", "Baked dough."], [1.5, "=A2"]]))
UNDER_A_CAP = """
import json, resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))
from core_runtime.errors import InputError
from core_runtime.importing import import_glossary
from core_runtime.workspace.paths import Workspace
said = {}
for path in sorted(Path(sys.argv[1]).iterdir()):
    try:
        said[path.name] = import_glossary(Workspace(Path(sys.argv[2])), path, "terms").lines()[-2]
    except InputError as error:
        said[path.name] = str(error)
print(json.dumps(said))
"""
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
MERGES = "a0: &a0 {x: y}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n}, ' * 9}]}}\n" for n in range(12))
ENTITIES = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
DEEP = "[" * 100_000 + "]" * 100_000
EXPANDING = {
    "aliases.yml": (LAUGHS, "limit of 32 MB"),
    "merges.yml": (MERGES, "limit of 32 MB"),
    "aliases.md": (f"---\n{LAUGHS}---\n", "limit of 32 MB"),
    "chain.yml": ("- &a0 x\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(99)), "limit of 64 levels"),
    "deep.yml": (DEEP, "limit of 64 levels"),
    "deep.json": (DEEP, "limit of 64 levels"),
    "deep.jsonl": (f'{{"a": {DEEP}}}\n' * 2, "limit of 64 levels"),
    "deep.md": (">" * 100_000 + " a", "limit of 64 levels"),
    "toml.md": (f"+++\na = {DEEP}\n+++\n", "limit of 64 levels"),
    "deep.xlsx": (edited(BOOK, lambda xml: xml.replace(b"<sheetData>", b"<a>" * 100_000)), "limit of 64 levels"),
    "entities.xlsx": (
        edited(BOOK, lambda xml: f"<!DOCTYPE a [{ENTITIES}]>".encode() + xml.replace(b"<v>", b"<v>&e10;")),
        "XML entities",
    ),
    "far.xlsx": (edited(BOOK, lambda xml: xml.replace(b'<row r="3"', b'<row r="9999999999"')), "a row past"),
    "bomb.xlsx": (BOOK, "limit of 512 MB"),
}
KEYS = ["term", "name", "definition", "id", "en", "fr", "children", "terms", "senses", "tags", "parent", "loaf", ""]
TREES = st.recursive(
    st.sampled_from([*KEYS, "A roll.", None, 1.5, True, "\ud800", "\0"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=12,
)
PIECES = [*'\n\n\n{}[]",:|*&!%>`\\', "---\n", "+++\n", "# ", "## ", "- ", ": ", "  ", "**", "{{", "}}", "<dt>", "<dd>"]
TEXTS = st.lists(st.sampled_from([*PIECES, "|-|-|\n", "A roll.", "title", *KEYS]), max_size=30).map("".join)
SPLICES = st.tuples(st.integers(0, 900), st.integers(0, 9), st.binary(max_size=4) | st.sampled_from([b"-1", b"e999"]))
EXAMPLES = 60
seeded = settings(
    derandomize=True, deadline=None, database=None, max_examples=EXAMPLES, suppress_health_check=list(HealthCheck)
)


@pytest.mark.skipif(sys.platform != "linux", reason="RLIMIT_AS is enforced only on Linux")
def test_small_file_that_expands_hugely_is_stopped_at_a_limit(tmp_path):
    (folder := tmp_path / "files").mkdir()
    for name, (content, _) in EXPANDING.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with (
        ZipFile(folder / "bomb.xlsx", "a", ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet2.xml", "w") as part,
    ):
        for _ in range((limits.FILE_BYTES >> 20) + 1):
            part.write(b" " * (1 << 20))
    done = subprocess.run([sys.executable, "-c", UNDER_A_CAP, folder, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    said = json.loads(done.stdout)
    assert {name: said[name] for name, (_, limit) in EXPANDING.items() if limit not in said[name]} == {}


def test_text_repeated_by_merged_cells_counts_towards_the_limit(desk, monkeypatch):
    book = workbook(Terms=[["definition", "term"], ["word " * 2000, "a"], *([None, "b"] for _ in range(200))])
    book["Terms"].merged_cells.add("A2:A300")
    monkeypatch.setattr(limits, "FILE_BYTES", 1 << 20)
    with pytest.raises(InputError, match="cells come to more than the limit of 1 MB"):
        desk.run(saved(book), name="terms.xlsx")


def check(desk, content, name):
    try:
        report = desk.run(content, name=name)
    except InputError as error:
        assert name in str(error)
    else:
        assert len(desk.entries) == report.imported
        assert "\n".join(report.lines()).encode()


@pytest.mark.parametrize("suffix", ["json", "jsonl", "yaml", "md", "xlsx", "csv"])
@seeded
@given(content=st.binary(max_size=60) | TEXTS)
def test_any_bytes_give_a_report_or_an_input_error(desk, suffix, content):
    check(desk, content, f"terms.{suffix}")


@pytest.mark.parametrize("suffix", ["json", "yaml"])
@seeded
@given(tree=TREES)
def test_any_tree_gives_a_report_or_an_input_error(desk, suffix, tree):
    check(desk, json.dumps(tree), f"terms.{suffix}")


@seeded
@given(part=st.sampled_from([SHEET, "xl/workbook.xml", "xl/styles.xml", "the archive"]), splice=SPLICES)
def test_damaged_workbook_gives_a_report_or_an_input_error(desk, part, splice):
    def damage(content):
        at, length, new = splice
        return content[:at] + new + content[at + length :]

    check(desk, damage(BOOK) if part == "the archive" else edited(BOOK, damage, part), "terms.xlsx")
