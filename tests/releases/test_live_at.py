from datetime import UTC, datetime
from types import SimpleNamespace

from core_runtime.releases.ledger import live_at


def test_time_listed_to_the_second_finds_its_release():
    entry = SimpleNamespace(at=datetime(2030, 1, 2, 3, 4, 5, 600_000, tzinfo=UTC))
    assert live_at([entry], entry.at.replace(microsecond=0)) is entry
    assert live_at([entry], entry.at.replace(microsecond=1)) is None
    assert live_at([entry], entry.at.replace(second=4, microsecond=0)) is None
