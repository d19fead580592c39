"""A program written against a release keeps working: what each release offered is a subset of what is offered now."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

RELEASED = Path(__file__).parent / "released"
RECORDS = {path.stem: json.loads(path.read_text()) for path in sorted(RELEASED.glob("*.json"))}


def breaks(then, now, path=()):
    """Additions are no break, unless they are required or move a positional argument."""
    place, key = " ".join(path), path[-1] if path else None
    if isinstance(then, dict):
        for name, part in then.items():
            yield from breaks(part, now[name], (*path, name)) if name in now else [f"{place} {name} is gone".strip()]
    elif not isinstance(then, list):
        yield from [f"{place} was {then}, and is {now}"] if then != now else []
    elif key == "positional":
        yield from [f"{place} was {then}, and is {now}"] if then != now[: len(then)] else []
    elif key == "required":
        yield from (f"{place} {name} is new" for name in now if name not in then)
    else:
        yield from (f"{place} {name} is gone" for name in then if name not in now)


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    record = tmp_path_factory.mktemp("api") / "today.json"
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    subprocess.run([sys.executable, RELEASED / "record_api.py", record], cwd=record.parent, env=environment, check=True)
    return json.loads(record.read_text())


@pytest.mark.parametrize("version", RECORDS)
def test_all_that_a_release_offered_is_still_offered(today, version):
    found = list(breaks(RECORDS[version], today))
    assert not found, "\n".join(found)


SIGNATURE = {"positional": ["a", "b"], "keywords": ["a", "b", "c"], "required": ["a"], "defaults": {"b": "1", "c": "2"}}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"positional": ["a", "b", "d"], "keywords": ["a", "b", "d", "c"]}, []),
        ({"required": [], "defaults": {"a": "0", "b": "1", "c": "2"}}, []),
        ({"keywords": ["a", "b", "renamed"]}, ["keywords c is gone"]),
        ({"positional": ["b", "a"]}, ["positional was ['a', 'b'], and is ['b', 'a']"]),
        ({"defaults": {"b": "3"}}, ["defaults b was 1, and is 3", "defaults c is gone"]),
        ({"required": ["a", "d"]}, ["required d is new"]),
    ],
)
def test_only_additions_pass_the_comparison(change, expected):
    assert list(breaks(SIGNATURE, SIGNATURE | change)) == expected
