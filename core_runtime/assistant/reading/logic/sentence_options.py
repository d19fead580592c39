"""How a sentence is to be read. It is apart from the grammar, which a question about a term never loads."""

from collections.abc import Callable
from typing import NamedTuple


class SentenceOptions(NamedTuple):
    """How a sentence is to be read. `start` is the grammar's symbol: sentence, question, or run for comma splices.

    In a `conversation`, "a dog is ..." is about every dog, and fewer words are guessed at.
    """

    start: str = "sentence"
    people_means_anything: bool = False
    conversation: bool = False
    symbolic: bool = False
    is_term: Callable[[str], bool] | None = None
