"""Word classes: the closed ones in full, and the open ones from the tables in `words/`."""

from functools import cache
from pathlib import Path

from core_runtime.packs.models.grammar import MODALS
from core_runtime.text.negation import NEGATIONS
from core_runtime.text.tokens import NUMBER_WORDS


def closed(words: str) -> frozenset[str]:
    """Split a space-separated string into a set of words, as for a closed word class."""
    return frozenset(words.split())


ARTICLES = closed("a an the")
DETERMINERS = ARTICLES | closed(
    "all another any both each either every few fewer fewest half its her his least less many more most much my "
    "neither no none other our own same several some such that their these this those your"
)
PRONOUNS = closed(
    "anybody anyone anything everybody everyone everything he hers herself him himself i it itself me myself nobody "
    "nothing others ours ourselves she somebody someone something theirs them themselves they us we you yours yourself"
)
PREPOSITIONS = closed(
    "aboard about above across after against along alongside amid among amongst around as at atop before behind below "
    "beneath beside besides between beyond by despite down during except excluding for from in inside into minus near "
    "of off on onto out outside over per plus since than through throughout till to toward towards under underneath "
    "unlike until up upon versus via with within without"
)
CONJUNCTIONS = closed(
    "although and because but else hence however if iff nor once or otherwise provided providing so then therefore "
    "though thus unless whenever whereas wherever whether while whilst yet"
)
QUESTION_WORDS = closed("how what whatever when where whereby wherein which whichever who whoever whom whose why")
AUXILIARIES = MODALS | closed("am are be been being did do does had has is was were")
NUMBERS = frozenset(NUMBER_WORDS)
FUNCTION_WORDS = (
    DETERMINERS | PRONOUNS | PREPOSITIONS | CONJUNCTIONS | QUESTION_WORDS | AUXILIARIES | NEGATIONS
) | closed("also even just only there")


@cache
def _items(name: str) -> tuple[str, ...]:
    lines = (Path(__file__).parent / "words" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return tuple(item for line in lines if not line.startswith("#") for item in line.split())


@cache
def table(name: str) -> frozenset[str]:
    """The words in `words/<name>.txt`."""
    return frozenset(_items(name))


@cache
def paradigms(name: str) -> tuple[tuple[str, ...], ...]:
    """The rows of a table of irregular forms."""
    return tuple(tuple(item.split("/")) for item in _items(name))


def is_noun(word: str) -> bool:
    return word in table("count_nouns") or word in table("mass_nouns") or word in table("person_nouns")


def is_adverb(word: str) -> bool:
    return word in table("adverbs") or (len(word) > 4 and word.endswith("ly") and word not in table("ly_words"))
