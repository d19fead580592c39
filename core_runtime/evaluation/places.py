"""Where in a team's documents a row stands."""

import re

from core_runtime.assistant.knowledge.rows import Fact, Passage, Row, Sense

_PLACE_WITHIN = re.compile(r"#[^#\s]*$|, entry .*")


def document_and_section(row: Row | None) -> tuple[str | None, str | None]:
    """A passage's section is its path of headings, and any other row's is its term."""
    if row is None:
        return None, None
    named = row.subject if isinstance(row, Fact) else row
    assert isinstance(named, Passage | Sense)
    return _PLACE_WITHIN.sub("", row.source) or row.pack_id, named.path if isinstance(named, Passage) else named.lemma
