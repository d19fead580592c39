"""The hash-chained ledger and its head."""

import pytest

from core_runtime.errors import IntegrityError
from core_runtime.releases.ledger import LedgerEntry, commit, read_ledger


def append(workspace, letter):
    ledger = read_ledger(workspace)
    fields = {"action": "promote", "run_id": "run", "evidence_runs": ["run"], "signer": "signer"}
    commit(workspace, ledger, LedgerEntry.after(ledger, candidate=letter * 64, **fields))


@pytest.mark.parametrize(
    "damage",
    [
        lambda lines: [lines[0].replace("aaaa", "dddd", 1), *lines[1:]],
        lambda lines: [lines[1], lines[0], lines[2]],
        lambda lines: lines[:-1],
        lambda lines: lines[1:],
        lambda lines: [*lines[:-1], lines[-1][:30]],
    ],
    ids=["edited", "reordered", "truncated", "beheaded", "torn"],
)
def test_damaged_ledger_is_rejected(bare_workspace, damage):
    for letter in "abc":
        append(bare_workspace, letter)
    path = bare_workspace.releases / "ledger.jsonl"
    path.write_text("\n".join(damage(path.read_text().splitlines())) + "\n")
    with pytest.raises(IntegrityError, match=r"ledger\.jsonl"):
        read_ledger(bare_workspace)


def test_uncommitted_entry_is_dropped_by_the_next_commit(bare_workspace):
    append(bare_workspace, "a")
    head = (bare_workspace.releases / "HEAD.json").read_bytes()
    append(bare_workspace, "b")
    (bare_workspace.releases / "HEAD.json").write_bytes(head)
    append(bare_workspace, "c")
    assert [(entry.number, entry.candidate[0]) for entry in read_ledger(bare_workspace)] == [(1, "a"), (2, "c")]


def test_lost_head_is_an_integrity_error(bare_workspace):
    for letter in "ab":
        append(bare_workspace, letter)
    (bare_workspace.releases / "HEAD.json").unlink()
    with pytest.raises(IntegrityError, match=r"HEAD\.json"):
        read_ledger(bare_workspace)
