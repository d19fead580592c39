"""Reads a prompt in full, or refuses it."""

from core_runtime import limits
from core_runtime.english.lexicon import AUXILIARIES, FUNCTION_WORDS, QUESTION_WORDS
from core_runtime.english.terms import listed, quoted
from core_runtime.knowledge.index import Knowledge
from core_runtime.reading.question import Question
from core_runtime.reading.questions import QuestionReader, split_words
from core_runtime.reading.refusal import Refusal, RefusalReason

Reading = Question | Refusal
_TRY = "Try “What is X?”, “Compare X and Y” or “Is an X a Y?”."


class Reader:
    """The reader for one set of mounted knowledge."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._names = knowledge.names
        self.questions = QuestionReader(knowledge)

    def read(self, prompt: str) -> Reading:
        if len(prompt) > limits.PROMPT_CHARACTERS:
            message = f"That is over the limit of {limits.PROMPT_CHARACTERS:,} characters. Send a shorter prompt."
            return Refusal(RefusalReason.TOO_LARGE, message, span=(limits.PROMPT_CHARACTERS, len(prompt)))
        return self.questions.question(prompt) or self._unread(prompt)

    def _unread(self, prompt: str) -> Refusal:
        words, text = split_words(prompt), prompt.strip()
        if not words:
            return Refusal(RefusalReason.UNREADABLE, f"I found no question there. {_TRY}", text, (0, len(prompt)))
        span = (words[0].start, words[-1].end)
        known = [name for name in self._names.within(prompt) if name.lower() not in FUNCTION_WORDS]
        if known and words[0].text in QUESTION_WORDS | AUXILIARIES:
            message = (
                f"I know {listed([quoted(name) for name in known])}, but I cannot answer that question from the packs. "
                f"Try {quoted(f'Tell me about {known[0]}')} to see what they hold."
            )
            return Refusal(RefusalReason.NO_EVIDENCE, message, text, span, tuple(known))
        return Refusal(RefusalReason.UNREADABLE, f"I could not read that as a question. {_TRY}", text, span)
