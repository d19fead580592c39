"""Sentences that contradict each other in different words: the encoder pairs them, and the judge reads each pair."""

from collections.abc import Iterator, Sequence

from core_runtime import limits
from core_runtime.assistant.knowledge.rows import Passage
from core_runtime.assistant.matching.encoder import open_encoder
from core_runtime.assistant.matching.vectors import VectorTable
from core_runtime.errors import InputError
from core_runtime.judging.judge import Entailment, Judge
from core_runtime.models.encoder_files import DEFAULT_PIN
from core_runtime.packs.conflict import Conflict
from core_runtime.packs.models.knowledge import EncoderPin
from core_runtime.statements.disagreement import Disagreement, may_be_one_thing
from core_runtime.statements.framing import ADDRESS, bare
from core_runtime.statements.statement import Certainty, Saying, statements_of_row

# A judge finds a contradiction in most sentences that are alike and about different things, so the bars are high.
# Within one page, a contrast is more often meant.
_CLOSE_ENOUGH, _SURE_ACROSS_PAGES, _SURE_ON_ONE_PAGE = 0.6, 0.9, 0.98


def judged_conflicts(passages: Sequence[Passage], judge: Judge) -> list[Conflict]:
    """Those of which each side contradicts the other."""
    clauses = (one for row in passages for one in statements_of_row(row))
    prose = [one for one in clauses if not one.is_a_cell and one.text.count(" ") > 1]
    # A sentence is stood for by a clause that has a value, if any does.
    sentences = list({(one.row, one.text): one for one in sorted(prose, key=lambda one: bool(one.values))}.values())
    if not sentences:
        return []
    if len(sentences) > limits.PAIRED_SENTENCES:
        raise InputError(f"The judge compares at most {limits.PAIRED_SENTENCES:,} sentences. Leave out --judge.")
    pairs = [pair for pair in _nearest(sentences) if _said(pair[0]) != _said(pair[1]) and may_be_one_thing(*pair)]
    for first, second in ((0, 1), (1, 0)):
        opinions = judge.weigh([Entailment(_said(pair[first]), _said(pair[second])) for pair in pairs])
        if error := next((one.error for one in opinions if one.error), ""):
            raise InputError(f"The judge failed: {error} Try again, or leave out --judge.")
        pairs = [pair for pair, opinion in zip(pairs, opinions, strict=True) if opinion.contradiction > _bar(*pair)]
    return [Disagreement(Certainty.DOUBTFUL, "judged").between(*pair) for pair in pairs]


def _bar(*sides: Saying) -> float:
    return _SURE_ACROSS_PAGES if len({one.row.source.partition("#")[0] for one in sides}) > 1 else _SURE_ON_ONE_PAGE


def _nearest(sentences: Sequence[Saying]) -> Iterator[tuple[Saying, Saying]]:
    """Each sentence with the closest one of another passage, once for any two."""
    encoder, found = open_encoder(EncoderPin.model_validate(DEFAULT_PIN)), set()
    vectors = [encoder.encode(_said(one)) for one in sentences]
    table = VectorTable(vectors, 0)
    for at, vector in enumerate(vectors):
        cosines = table.cosines(vector)
        close = (int(other) for other in (cosines > _CLOSE_ENOUGH).nonzero()[0])
        if others := [other for other in close if sentences[other].row is not sentences[at].row]:
            found.add(tuple(sorted((at, max(others, key=cosines.__getitem__)))))
    return ((sentences[one], sentences[other]) for one, other in sorted(found))


def _said(statement: Saying) -> str:
    """A short answer needs its question."""
    text, title = " ".join(bare(ADDRESS.sub("", statement.text)).split()), "".join(statement.headings[-1:]).strip("*")
    return f"{title} {text}" if title.endswith("?") and len(text.split()) < 12 else text
