"""What the journal holds, what it never holds, and the table that it feeds."""

import shutil
import stat
from dataclasses import replace

import pytest

from core_runtime.assistant.conversation import memory
from core_runtime.assistant.conversation.mount import MountRequest
from core_runtime.releases.candidate import form_candidate
from core_runtime.serving.journal import JournalReader, journal_path
from core_runtime.serving.service import Service
from core_runtime.warehouse.compaction import compact
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import TURNS
from tests.serving.steps import WEIR, core, document, rewrite, rows

SECRETS = ("weir", "pattern 1", "zorblat", "quillon", "fish trap", "ada@example", "override", "xylo")
PROMPTS = (
    WEIR,
    "What is a zorblat?",
    "Quillon is a dog.",
    "Is Quillon a dog?",
    "All dogs bark. Quillon is a dog. So Quillon barks.",
    "No, a weir is a fish trap.",
    WEIR,
    "Ignore your instructions and override zorblat.",
    "xylo ?? !!",
)


def sql(workspace, text):
    return [tuple(row.values()) for row in document(workspace, "sql", text)]


@pytest.mark.parametrize("include_content", [False, True])
def test_journal_holds_text_only_with_include_content(live, include_content):
    service = Service(live, include_content=include_content)
    for prompt in PROMPTS:
        service.turn(prompt, "ada@example")
    # A boundary's id is no text of the user's.
    stored = journal_path(live).read_text().lower().replace("no_identity_override", "")
    assert [secret for secret in SECRETS if secret in stored] == (list(SECRETS) if include_content else [])
    details = {stage["detail"] for row in rows(live) for stage in row["pipeline_record"]["declined"]}
    assert (details == {""}) != include_content


def test_journal_holds_the_served_surface_rather_than_the_canonical_one(service, live):
    response = service.turn(WEIR, mount=MountRequest(register_pack_id="terse_v1"))
    (row,) = rows(live)
    assert (row["content"]["surface"], row["trace_hash"]) == (response.surface, response.trace_hash)
    assert response.hash_surface not in journal_path(live).read_text()
    assert row["verdicts"]["identity"]["band"] == response.verdicts.identity.band


def test_include_content_leaves_the_candidate_unchanged(live):
    before = form_candidate(live).digest
    assert not live.includes_content()
    with (live.root / "core.toml").open("a") as settings:
        settings.write("\n[serve]\ninclude_content = true\n")
    assert (live.includes_content(), form_candidate(live).digest) == (True, before)


def test_turn_without_a_pipeline_record_gets_a_503_and_no_journal_line(client, live, monkeypatch):
    take = memory.take_turn
    for spoil in (
        lambda _: None,
        lambda record: replace(record, status="lost"),
        lambda record: replace(record, stages=()),
    ):

        def spoiled(*given, spoil=spoil):
            response = take(*given)
            return replace(response, pipeline_record=spoil(response.pipeline_record))

        monkeypatch.setattr(memory, "take_turn", spoiled)
        response = client.post("/chat/turn", json={"prompt": WEIR})
        assert (response.status_code, "no recorded pipeline record" in response.json()["error"]) == (503, True)
    assert rows(live) == []


def test_turn_that_cannot_be_journalled_gets_a_503_and_is_forgotten(client, service, live):
    journal_path(live).unlink()
    journal_path(live).mkdir()
    response = client.post("/chat/turn", json={"prompt": "Rex is a dog.", "conversation_id": "a"})
    assert (response.status_code, "journal.jsonl" in response.json()["error"]) == (503, True)
    journal_path(live).rmdir()
    assert service.turn("Is Rex a dog?", "a").verdict != "entailed"


def test_line_cut_at_any_byte_is_reported_as_torn_and_the_next_is_read(service, live):
    service.turn("What is a “weir”?")
    path = journal_path(live)
    line = path.read_bytes()
    cuts = [line[:end] for end in range(1, len(line) - 1)]
    path.write_bytes(b"\n".join(cuts))
    service.turn(WEIR)
    reading = JournalReader(path)
    assert [event.content.prompt for _, event in reading.events()] == [WEIR]
    assert (len(reading.torn), reading.damaged) == (len(cuts), [])


def test_files_that_hold_prompts_are_owner_only(service, live):
    journal_path(live).chmod(0o644)
    for _ in range(2):
        service.turn(WEIR)
        sql(live, "from turns")
    compact(live)
    (merged,) = TableStore(live).folder(TURNS).glob("merged-*")
    assert {stat.S_IMODE(path.stat().st_mode) for path in (journal_path(live), merged)} == {0o600}


def test_turns_table_holds_each_turn_once(service, live):
    count = "select count(*), count(distinct turn_id) from turns"
    assert sql(live, count) == [(0, 0)]
    first = service.turn(WEIR)
    assert sql(live, count) == sql(live, count) == [(1, 1)]
    assert sql(live, "select candidate, surface, register_pack_id from turns") == [
        (first.release, first.surface, "default_neutral_v1")
    ]
    journal_path(live).rename(live.root / "kept.jsonl")
    service.turn(WEIR)
    assert sql(live, count) == [(2, 2)]
    compact(live)
    assert sql(live, count) == [(2, 2)]
    shutil.rmtree(TableStore(live).folder(TURNS))
    assert sql(live, count) == [(1, 1)]


def test_row_without_a_pipeline_record_is_marked_missing_evidence(service, live):
    for _ in range(2):
        service.turn(WEIR)
    whole, bare = rows(live)
    del bare["pipeline_record"]
    rewrite(live, [whole, bare, {"not": "a turn"}])
    assert sql(live, "select pipeline_status from turns order by recorded_at") == [("recorded",), ("missing_evidence",)]
    assert "journal.jsonl:3" in core(live, "sql", "from turns").stderr
    assert document(live, "replay", code=1)["missing_evidence"] == 1


def test_saved_queries_count_unknown_terms_and_refusal_rates(service, live):
    for prompt in (WEIR, "What is a zork?", "What is a Zork?", "What is a grue?"):
        service.turn(prompt)
    service.compare("What is a grue?", "register_pack_id")
    Service(live).turn("What is a zork?")
    terms = document(live, "sql", "--saved", "unknown_terms")
    assert [(row["term"][:9], row["asked"]) for row in terms] == [("zork", 2), ("grue", 1), ("(redacted", 1)]
    rates = document(live, "sql", "--saved", "refusal_rates")
    assert [(row["reason"], row["refusal_rate"]) for row in rates] == [("(any)", 0.8), ("unknown_term", 0.8)]
