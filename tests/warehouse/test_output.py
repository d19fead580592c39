"""`core sql` as a command: it writes nothing, and text stays text."""

import csv
import io

import pytest
from typer.testing import CliRunner

from core_pipelines.cli import app
from core_runtime.errors import InputError
from core_runtime.warehouse.catalog import ensure_catalog
from core_runtime.warehouse.query import query
from core_runtime.warehouse.store import Stamp, TableStore
from core_runtime.warehouse.tables import BLOCKS
from tests.serving.steps import core


def test_csv_escapes_formulas_and_keeps_each_row_whole(bare_workspace):
    formulas, plain = ["=1+1", "+1", "-1", "@A1", " =1", "\t=1", "\n=1"], ['a,"b"', "a\n=1", "a\r=1", "a=1"]
    rows = [{"step": f"{at:02}", "reason": text} for at, text in enumerate(formulas + plain)]
    TableStore(bare_workspace).append(BLOCKS, Stamp("run", None), rows)
    sql = 'select reason as "=name", -1 as n from blocks order by step'
    result = CliRunner().invoke(app, ["-C", str(bare_workspace.root), "sql", "--csv", sql], catch_exceptions=False)
    assert list(csv.reader(io.StringIO(result.stdout_bytes.decode(), newline=""))) == [
        ["'=name", "n"],
        *([f"'{text}", "-1"] for text in formulas),
        *([text, "-1"] for text in plain),
    ]


@pytest.mark.parametrize("separator", ";\t")
def test_csv_holds_no_formula_for_a_spreadsheet_that_splits_at_another_separator(bare_workspace, separator):
    def printed(cells):
        return core(bare_workspace, "sql", "--csv", f"select {cells}".replace(";", separator)).stdout.partition("\n")[2]

    assert printed("'a;=1+1', 'plain', null") == f'"a{separator}=1+1",plain,\n'
    assert printed("1, 'Bring:\n- a pen (blue)\n- ink' as list") == '1,"Bring:\n- a pen (blue)\n- ink"\n'
    [cells] = csv.reader([printed("1, 'a;=1+1;@SUM(1);+A1+SUM(1)', 'b;c'")], delimiter=separator)
    assert len(cells) == 5 and not any(cell.startswith(("=", "@", "+")) for cell in cells)


@pytest.mark.parametrize(
    "sql",
    [
        "copy runs to '{tables}/runs/out.parquet'",
        "export database '{tables}/out'",
        "set log_query_path = '{tables}/out'",
        "from enable_logging(storage = 'file', storage_path = '{tables}/out')",
        "from enable_profiling(format = 'json', save_location = '{tables}/out.json')",
        "from query('copy runs to ''{tables}/out.csv''')",
    ],
)
def test_sql_that_would_write_in_the_tables_folder_is_rejected(bare_workspace, sql):
    ensure_catalog(bare_workspace)
    before = set(bare_workspace.root.rglob("*"))
    with pytest.raises(InputError, match="Write one SELECT"):
        query(bare_workspace, sql.format(tables=TableStore(bare_workspace).root))
    assert set(bare_workspace.root.rglob("*")) == before
