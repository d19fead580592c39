"""Reads one sentence in every way that the grammar allows, or refuses it at the words that it cannot take."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

from core_runtime import limits
from core_runtime.assistant.english.lexicon import NUMBERS, closed, is_adverb, table
from core_runtime.assistant.english.terms import quoted
from core_runtime.assistant.english.verbs import base_of, base_of_past
from core_runtime.assistant.reading.budget import Budget, OutOfWorkError, TooLargeError, spend, too_many_readings
from core_runtime.assistant.reading.logic.chart import Token
from core_runtime.assistant.reading.logic.formula import Meaning, Proposition, Symbol, walk
from core_runtime.assistant.reading.logic.grammar import parse
from core_runtime.assistant.reading.logic.nominals import MeaningBuilder
from core_runtime.assistant.reading.logic.phrase_semantics import PhraseContext
from core_runtime.assistant.reading.logic.references import ANAPHORS, References, UnmodelledError
from core_runtime.assistant.reading.logic.semantics import Interpreter
from core_runtime.assistant.reading.logic.symbols import individual
from core_runtime.assistant.reading.logic.syntax import Syntax
from core_runtime.assistant.reading.logic.tokens import SentenceOptions, TokenOptions, tokenize
from core_runtime.assistant.reading.refusal import NO_QUANTITIES, REPHRASE, Refusal, RefusalReason
from core_runtime.packs.models.grammar import MODALS

_VAGUE = closed("most many few several much more less fewer half numerous various multiple enough")
_GRAMMATICAL_OPENINGS = closed("if all every each no some only the")
_TOKEN_OPTIONS = tuple(TokenOptions)
_STEPS_A_WORD = 8


def read_sentence(
    prompt: str, span: tuple[int, int], options: SentenceOptions, earlier: Sequence[Proposition] = ()
) -> Proposition | Refusal:
    """Read the sentence at `span` into all its meanings, or refuse it. Pronouns may refer to `earlier` sentences."""
    text = prompt[span[0] : span[1]]
    refers_back = not ANAPHORS.isdisjoint(text.lower().replace(",", " ").split())
    with Budget.current() as budget:
        individuals = _individuals(earlier) if refers_back else ()
        before = budget.spent
        reader = _read_with_cost if len(text) < 400 and not options.is_term else _read_with_cost.__wrapped__
        read, cost = reader(text, options, individuals)
        # A cached sentence is charged in full, so that an answer does not depend on what was read before.
        budget.spend(before + cost - budget.spent)
    if isinstance(read, Refusal):
        start, end = read.span or (0, len(text))
        return replace(read, text=text[start:end], span=(span[0] + start, span[0] + end))
    return Proposition(" ".join(text.split()), span, read)


def _individuals(propositions: Sequence[Proposition]) -> tuple[Symbol, ...]:
    """The individuals that these sentences mention. One with an empty key stands for anything unnamed ("a dog")."""
    meanings = [said.meanings[0] for said in propositions]
    spend(sum(3 * len(meaning.symbols) for meaning in meanings))
    found = {one.key: one for meaning in meanings for one in meaning.symbols if not one.arity and one.kind != "letter"}
    if any(meaning.mentions_something for meaning in meanings):
        found[""] = individual("", "")
    return tuple(found.values())


@lru_cache(maxsize=4096)
def _read_with_cost(
    text: str, options: SentenceOptions, earlier: tuple[Symbol, ...]
) -> tuple[tuple[Meaning, ...] | Refusal, int]:
    budget = Budget.current()
    before = budget.spent
    return _read(text, options, earlier), budget.spent - before


def _read(text: str, options: SentenceOptions, earlier: tuple[Symbol, ...]) -> tuple[Meaning, ...] | Refusal:
    try:
        tokens, trees = _parse(text, options)
        if isinstance(trees, Refusal):
            return trees
        meanings = [meaning for tree in trees for meaning in _meanings(tree, tokens, options, earlier)]
    except UnmodelledError as error:
        start = max(text.lower().find(error.words.lower()), 0)
        span = (start, start + len(error.words)) if error.words.lower() in text.lower() else None
        message = (
            f"I cannot reason safely about {quoted(error.words)} in {quoted(text, 120)}: "
            f"{error.why}. Restate that sentence."
        )
        return Refusal(RefusalReason.UNREADABLE, message, span=span, steps=(error.why,))
    except OutOfWorkError:
        raise
    except (TooLargeError, RecursionError) as error:
        limit = error if isinstance(error, TooLargeError) else _too_deep()
        message = f"The sentence {quoted(text, 80)} is past the limit of {limit}. Split it, or use brackets."
        return Refusal(RefusalReason.TOO_LARGE, message)
    return tuple({meaning.formula: meaning for meaning in meanings}.values() if meanings[1:] else meanings)


def _parse(text: str, options: SentenceOptions) -> tuple[tuple[Token, ...], list[Syntax] | Refusal]:
    """Tokenize and parse. If the word tables' classes give no parse, retry with looser `TokenOptions`."""
    # With guessing, any three words parse as noun, verb, noun. So in conversation, guess only in a question or after an
    # opening such as "if" or "all".
    guesses = (
        not options.conversation
        or options.start == "question"
        or text.partition(" ")[0].lower() in _GRAMMATICAL_OPENINGS
    )
    text = text.lower() if text.isupper() and text.isascii() and len(max(text.split(), key=len)) > 2 else text
    for token_options in _TOKEN_OPTIONS if guesses else _TOKEN_OPTIONS[:1]:
        tokens = tokenize(text, options.is_term, token_options)
        if options.symbolic:
            tokens = tuple(
                token._replace(classes=token.classes | {"LETTER"}) if token.classes & {"WORD", "NOUN"} else token
                for token in tokens
            )
        if len(tokens) > limits.SENTENCE_WORDS:
            raise TooLargeError(f"{limits.SENTENCE_WORDS} words")
        depths = accumulate((token.word == "(") - (token.word == ")") for token in tokens)
        if len(tokens) > limits.NESTING and max(depths) > limits.NESTING:
            raise _too_deep()
        spend(_STEPS_A_WORD * len(tokens))
        trees, furthest = parse(options.start, tokens)
        if len(trees) > limits.READINGS:
            raise too_many_readings()
        if trees:
            return tokens, trees
    return tokens, _unread(text, tokens, furthest)


def _too_deep() -> TooLargeError:
    return TooLargeError(f"{limits.NESTING} levels of nesting")


def _meanings(
    tree: Syntax, tokens: tuple[Token, ...], options: SentenceOptions, earlier: tuple[Symbol, ...]
) -> Iterator[Meaning]:
    """Interpret the tree once for each sequence of choices."""
    pending: list[list[int]] = [[]]
    for count, script in enumerate(pending):
        if count == limits.READINGS:
            raise too_many_readings()
        spend(_STEPS_A_WORD * len(tokens) + len(earlier))
        made: list[int] = []

        def choose(choices: Sequence[str], script: list[int] = script, made: list[int] = made) -> str:
            if len(made) >= len(script):
                pending.extend([*made, other] for other in range(1, len(choices)))
            made.append(script[len(made)] if len(made) < len(script) else 0)
            return choices[made[-1]]

        builder = MeaningBuilder(options.people_means_anything)
        interpreter = Interpreter(builder, tokens, References(builder, earlier, choose), options.conversation)
        formula = interpreter.sentence(tree, PhraseContext())
        # The formula is hashed and written into the trace, at a cost that grows with its nodes.
        spend(4 * len(walk(formula)))
        yield builder.meaning(formula)


def _unread(text: str, tokens: tuple[Token, ...], furthest: int) -> Refusal:
    if not tokens:
        message = "A sentence is missing there. Give the premises, then “Therefore” and the conclusion."
        return Refusal(RefusalReason.UNREADABLE, message)
    for at, token in enumerate(tokens):
        if why := _why_not_modelled(token, tokens[at + 1 :]):
            message = f"I cannot reason safely about {quoted(token.text)} in {quoted(text, 120)}: {why}. {REPHRASE}"
            return Refusal(RefusalReason.UNREADABLE, message, span=(token.start, token.end), steps=(why,))
    token = tokens[min(furthest, len(tokens) - 1)]
    message = (
        f"I could not read {quoted(text, 120)} as a whole sentence; I stopped at {quoted(token.text, 40)}. {REPHRASE}"
    )
    return Refusal(RefusalReason.UNREADABLE, message, span=(token.start, token.end))


def _why_not_modelled(token: Token, rest: tuple[Token, ...]) -> str:
    """A reason to show for a token in a sentence that failed to parse, or "". It affects only the message."""
    word = token.word
    if (base_of_past(word) or base_of(word)) in table("attitude_verbs") and len(rest) > 1 and token.text.islower():
        return "what is believed, said or attempted need not be so"
    if word in MODALS - {"will"} or word == "ca":
        return "I do not model what is possible or required"
    if word in _VAGUE or (word in NUMBERS and word != "one") or (word.isdigit() and rest):
        return NO_QUANTITIES
    if word == "than" or (rest and rest[0].word == "than"):
        return "I do not model comparisons"
    is_modelled = token.classes & {"WORD", "PREP", "STATE", "NOUN"} or word in ("not", "then", "only", "also", "there")
    if is_adverb(word) and not is_modelled:
        return "such a word can weaken or reverse what is said"
    return ""
