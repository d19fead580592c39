"""A damaged proposal is named, and hides no other."""

import json

import pytest

from core_runtime.errors import IntegrityError
from tests.serving.steps import CORRECTION, core

DAMAGE = {
    "cut short": lambda content: content[:40],
    "empty": lambda content: b"",
    "not text": lambda content: b"\xff\x00\xfe",
    "edited": lambda content: content.replace(b"fish", b"bird"),
    "wrong shape": lambda content: b"[]",
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_proposal_is_named_beside_the_others_until_it_is_deleted(live, service, client, damage):
    service.turn(CORRECTION)
    [path] = (live.state / "proposals").glob("*.json")
    service.turn("No, a weir is a fence in a stream.")
    path.write_bytes(DAMAGE[damage](path.read_bytes()))

    queue = client.get("/review").json()
    [other], [fault] = queue["proposals"], queue["faults"]
    assert fault.startswith(str(path)) and "delete it" in fault
    listed = core(live, "review", "--json", code=1)
    assert ([one["id"] for one in json.loads(listed.stdout)], fault in listed.stderr) == ([other["id"]], True)
    with pytest.raises(IntegrityError, match=path.name):
        core(live, "review", "reject", path.stem[:6])
    assert "accepted" in core(live, "review", "accept", other["id"][:6]).stdout

    path.unlink()
    service.turn(CORRECTION)
    assert (path.stem in core(live, "review").stdout, "faults" in client.get("/review").json()) == (True, False)
