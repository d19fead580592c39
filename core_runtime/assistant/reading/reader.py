"""Reads a prompt in full, or refuses it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from core_runtime import limits
from core_runtime.assistant.english.lexicon import AUXILIARIES, FUNCTION_WORDS, QUESTION_WORDS
from core_runtime.assistant.english.terms import listed, quoted
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.reading import discourse, follow_ups
from core_runtime.assistant.reading.assertions import Argument, Enquiry, Statement
from core_runtime.assistant.reading.budget import Budget, TooLargeError, spend
from core_runtime.assistant.reading.corrections import Correction, after_opener, read_correction
from core_runtime.assistant.reading.follow_ups import SmallTalk, SourceRequest
from core_runtime.assistant.reading.informal import (
    is_jotted,
    is_keywords,
    is_meant_as_logic,
    is_personal,
    opens_as_a_question,
    respelled,
)
from core_runtime.assistant.reading.logic.formula import Or, Proposition, walk
from core_runtime.assistant.reading.logic.tokens import SentenceOptions
from core_runtime.assistant.reading.lookups import Lookup, read_exactly
from core_runtime.assistant.reading.pack_claims import between_classes, between_kinds
from core_runtime.assistant.reading.question import Intent, Question, Term
from core_runtime.assistant.reading.question_reader import QuestionReader, split_words
from core_runtime.assistant.reading.refusal import NO_QUANTITIES, REPHRASE, Refusal, RefusalReason
from core_runtime.assistant.reading.retractions import as_denial
from core_runtime.text.sentences import TextSpan

ParsedPrompt = Question | Lookup | Argument | Statement | Enquiry | Correction | SourceRequest | SmallTalk | Refusal
_TRY = "Try “What is X?”, “Compare X and Y” or “Is an X a Y?”."
_STEPS_A_CLAIM = 30
_SYMBOLIC = re.compile(r"->|=>|[→↔⇒⇔∧∨¬⊃≡]")
_LEAD_IN = re.compile(r"(?:(?:so|then|and|now|please|ok|okay),?\s+)*", re.IGNORECASE)
_TAG = re.compile(r",\s*(?:right|correct)$", re.IGNORECASE)


class Reader:
    """The reader for one mount."""

    def __init__(self, knowledge: Knowledge, people_means_anything: bool = False) -> None:
        self._knowledge, self._names = knowledge, knowledge.names
        self.questions, self.people_means_anything = QuestionReader(knowledge), people_means_anything
        self._in_conversation = SentenceOptions(
            "sentence", people_means_anything, conversation=True, is_term=lambda text: bool(knowledge.names.find(text))
        )

    def read_in_thread(self, prompt: str, thread: follow_ups.Thread) -> tuple[str, ParsedPrompt]:
        """The prompt as it would be asked on its own, and its reading.

        What the packs answer exactly is never taken for a follow-up, but for a pick.
        """
        if thread.offers and (pick := follow_ups.read_pick(prompt, thread, self._knowledge)):
            return prompt, pick
        reading = self.read(prompt)
        if (isinstance(reading, Question) and reading.is_known) or isinstance(reading, Lookup | Argument):
            return prompt, reading
        if remark := follow_ups.read_remark(prompt, thread, self._knowledge):
            return prompt, remark
        for whole in () if isinstance(reading, Statement | Correction) else follow_ups.completions(prompt, thread):
            if exact := self.read_exactly(whole):
                return whole, exact
        return prompt, reading

    def read(self, prompt: str) -> ParsedPrompt:
        try:
            with Budget.current():
                return self._read(prompt)
        except TooLargeError as error:
            return error.refusal()

    def read_exactly(self, prompt: str) -> Question | Lookup | None:
        """The reading, if the prompt asks for nothing but what the packs hold."""
        return read_exactly(prompt, self.questions.question(prompt), self.questions)

    def _read(self, prompt: str) -> ParsedPrompt:
        if len(prompt) > limits.PROMPT_CHARACTERS:
            message = f"That is over the limit of {limits.PROMPT_CHARACTERS:,} characters. Send a shorter prompt."
            return Refusal(RefusalReason.TOO_LARGE, message, span=(limits.PROMPT_CHARACTERS, len(prompt)))
        several = discourse.may_be_several(prompt)
        layout = discourse.layout(prompt) if several else None
        # A term may contain "so" or a full stop, so an apparent argument is first tried as a question, unless it has
        # two or more premises and a stated conclusion.
        question = None if layout and layout.premises[1:] and not layout.asked else self.questions.question(prompt)
        if exact := read_exactly(prompt, question, self.questions):
            return exact
        if not layout and (meant := respelled(prompt, self._names)):
            return self._respelled(prompt, meant)
        if (start := after_opener(prompt)) and as_denial(prompt[start:].rstrip(".! \n")) and not layout:
            spans = discourse.sentences(" " * start + prompt[start:])
            statement = self._statement(prompt, spans)
            # A claim between the packs' own terms is a correction of them.
            if isinstance(statement, Statement) and not any(statement.claims):
                return statement
        if correction := read_correction(prompt, self.questions):
            return correction
        if layout := layout if several else discourse.layout(prompt):
            argument = _argument(prompt, layout, self.people_means_anything)
            if not isinstance(argument, Refusal):
                return argument
            if question and layout.asked:
                return question
            is_a_story = argument.reason is RefusalReason.UNREADABLE and not is_meant_as_logic(prompt)
            return self._unlectured(argument, prompt) if is_a_story else argument
        if question:
            return question
        spans = discourse.sentences(prompt)
        if spans and discourse.is_asked(prompt, spans[-1]):
            return self.enquiry(prompt, None) or self.unread(prompt)
        if not spans or self._is_a_search(prompt):
            return self.unread(prompt)
        read = self._statement(prompt, spans)
        if isinstance(read, Statement) and not any(read.claims) and is_keywords(prompt, read, self._names):
            return Question(Intent.DEFINITION, "meaning", (Term(prompt[slice(*spans[0])], spans[0], ()),))
        return read

    def _is_a_search(self, prompt: str) -> bool:
        """Whether a jotting is for the passages, and is no claim between the packs' terms."""
        if not (self._knowledge.has_passages() and is_jotted(prompt)):
            return False
        claim = self.questions.claim(prompt) if self._knowledge.senses else None
        return not claim or bool(claim.unknown)

    def _respelled(self, prompt: str, meant: str) -> Question | Refusal:
        """Read `meant`, which is the prompt with its first word put right, with spans that fit the prompt."""
        if not (question := self.questions.question(meant)):
            return replace(self.unread(meant), text=prompt.strip(), span=(0, len(prompt)))
        if isinstance(wider := read_exactly(meant, question, self.questions), Question):
            question = wider
        shift = len(prompt) - len(meant)
        terms = (replace(term, span=(max(term.span[0] + shift, 0), term.span[1] + shift)) for term in question.terms)
        return replace(question, terms=tuple(terms))

    def enquiry(self, prompt: str, question: Question | None) -> Enquiry | None:
        """Read a one-sentence yes-or-no question as logic, or return None if it cannot be."""
        if len(spans := discourse.sentences(prompt)) != 1:
            return None
        start, end = spans[0]
        start = lead.end() if (lead := _LEAD_IN.match(prompt, start, end)) else start
        end = tag.start() if (tag := _TAG.search(prompt, start, end)) else end
        options = self._in_conversation._replace(start="question")
        read = between_kinds(prompt, (start, end), question) or _read_sentence(prompt, (start, end), options)
        # "Is it a dam or a boat?" asks which, and a yes would answer an easier question.
        if isinstance(read, Refusal) or any(
            isinstance(node, Or) and node.wording == "or" for node in walk(read.meanings[0].formula)
        ):
            return None
        return Enquiry(replace(read, text=f"{read.text}?"))

    def _statement(self, prompt: str, spans: list[TextSpan]) -> Statement | Refusal:
        if len(spans) > limits.PREMISES:
            return _too_many_premises()
        propositions: list[Proposition] = []
        claims = []
        for start, end in spans:
            read, claim = self._told(prompt, (start, end), propositions)
            if denial := as_denial(prompt[start:end]):
                denied, of_terms = self._told(denial, (0, len(denial)), propositions)
                if isinstance(denied, Proposition):
                    text = " ".join(prompt[start:end].split())
                    read, claim = Proposition(text, (start, end), denied.meanings, takes_back=True), of_terms
            if isinstance(read, Refusal):
                if read.reason is RefusalReason.TOO_LARGE:
                    return read
                # For a prompt of one or two words, the general refusal is more use than one that blames a word.
                pointed = read.steps and len(prompt.split()) > 2
                return self._unlectured(read, prompt) if pointed else self.unread(prompt)
            if all(symbol.kind == "letter" for symbol in read.meanings[0].symbols) and len(read.text) < 3:
                return self.unread(prompt)
            meaning = read.meanings[0]
            if any(one.key in ("this", "that") for one in meaning.symbols) or "it" in meaning.classed:
                message = f"I cannot tell what {quoted(read.text, 120)} is about, so I did not keep it. Use a name."
                return Refusal(RefusalReason.UNREADABLE, message, read.text, read.span)
            propositions.append(read)
            claims.append(claim if claim and not claim.unknown else None)
        return Statement(tuple(propositions), tuple(claims))

    def _told(
        self, prompt: str, span: TextSpan, earlier: list[Proposition]
    ) -> tuple[Proposition | Refusal, Question | None]:
        """One sentence of a statement as logic and, if it is one, as a claim between terms."""
        spend(_STEPS_A_CLAIM * len(prompt[span[0] : span[1]].split()))
        claim = self.questions.claim(prompt[span[0] : span[1]])
        read = between_kinds(prompt, span, claim) or _read_sentence(prompt, span, self._in_conversation, earlier)
        if isinstance(read, Refusal) and claim and not claim.unknown:
            read = between_classes(prompt, span, claim)
        return read, claim

    def _unlectured(self, refusal: Refusal, prompt: str) -> Refusal:
        """The refusal for someone who gave no argument, and so is not told how to write one."""
        if is_personal(prompt) or opens_as_a_question(prompt):
            return self.unread(prompt)
        message = refusal.message.replace(NO_QUANTITIES, "I do not model such quantities")
        return replace(refusal, message=message.replace(REPHRASE, "Reword it, or ask a question."))

    def unread(self, prompt: str) -> Refusal:
        """The refusal for a prompt that could not be read. For a question, it names the known terms in it."""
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
        message = f"I could not read that as a question, a statement or an argument. {_TRY}"
        return Refusal(RefusalReason.UNREADABLE, message, text, span)


def _read_sentence(
    prompt: str, span: TextSpan, options: SentenceOptions, earlier: Sequence[Proposition] = ()
) -> Proposition | Refusal:
    # The grammar is slow to load, and a question about a term does not need it.
    from core_runtime.assistant.reading.logic.sentences import read_sentence

    return read_sentence(prompt, span, options, earlier)


def _too_many_premises() -> Refusal:
    return Refusal(RefusalReason.TOO_LARGE, f"That is past the limit of {limits.PREMISES} premises. Split it up.")


def _argument(prompt: str, layout: discourse.Layout, people_means_anything: bool) -> Argument | Refusal:
    if len(layout.premises) > limits.PREMISES:
        return _too_many_premises()
    for start, end in layout.premises:
        if prompt[end:].startswith("?"):
            message = f"{quoted(prompt[start:end], 120)} is a question, so it is no premise. State it, or leave it out."
            return Refusal(RefusalReason.UNREADABLE, message, prompt[start:end], (start, end))
    if layout.marker:
        start, end = layout.marker
        prompt = prompt[:start] + " " * (end - start) + prompt[end:]
    symbolic = bool(_SYMBOLIC.search(prompt))
    starts = ["sentence"] * len(layout.premises) + ["question" if layout.asked else "sentence"]
    if layout.run_on:
        starts[-2] = "run"
    read: list[Proposition] = []
    for span, symbol in zip((*layout.premises, layout.conclusion), starts, strict=True):
        sentence = _read_sentence(prompt, span, SentenceOptions(symbol, people_means_anything, symbolic=symbolic), read)
        if isinstance(sentence, Refusal):
            return sentence
        read.append(sentence)
    conclusion = replace(read[-1], text=f"{read[-1].text}?") if layout.asked else read[-1]
    return Argument(tuple(read[:-1]), conclusion)
