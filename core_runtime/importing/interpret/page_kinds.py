"""Guesses whether pages are a glossary. They are only if they look like one, since a document is served as written."""

import re
from collections.abc import Sequence
from pathlib import Path

from core_runtime.assistant.english.lexicon import AUXILIARIES, closed
from core_runtime.importing.formats import HTML, MARKDOWN
from core_runtime.importing.interpret.columns import header_score
from core_runtime.importing.interpret.faq.page import NAMES_FAQ, asks
from core_runtime.importing.interpret.headwords import split_acronym
from core_runtime.importing.interpret.pages import SourceFile
from core_runtime.importing.interpret.sections import Topic, is_faq, topics_of
from core_runtime.importing.parse.document import Block, Document
from core_runtime.importing.records import Options
from core_runtime.text.sentences import first_sentence

_NAMES_GLOSSARY = re.compile(
    r"(?<![a-z])(?:glossar(?:y|ies)|terminology|definitions|acronyms|abbreviations|vocabulary|jargon|lexicon)(?![a-z])"
    r"|^(?:key |list of )?terms$",
    re.IGNORECASE,
)
_ABOUT_THE_FOLDER = closed("readme index contributing changelog license licence template")
_ENTRY_KEYS = closed("term definition def meaning gloss")
_DEFINING_HEADING = re.compile(r"(?:definition|meaning|what it (?:is|means)|what is .*)\W*", re.IGNORECASE)
_NAMED = re.compile(r"[^.:!?\n]{1,60}?(?::\s|\s[-–—]\s)\s*(\S.*)", re.DOTALL)
_TO_THE_READER = re.compile(r"\b(?:you|your|we|our|please|must|should|shall)\b", re.IGNORECASE)
_PLAIN_TERM = re.compile(r"[^\W\d_]+(?:(?:[ '’-]|, | / )[^\W\d_]+)*(?: \([^()]+\))?")
# "The warranty lasts two years": a subject and its verb, where "The costs of a repair" has none.
_SAYS_WHAT_HAPPENS = re.compile(
    r"\w+ (?:(?!(?:of|for|in|on|to|with|by|from|at|and|or|that|which|who|\w+ed|\w+ing) )[\w-]+ ){1,3}[a-z]+[^\Wsiu]s "
    r"(?:[\d$€£]|(?:an?|the|all|every|each|no|one|two|three|four|five|six|ten|up|at|on|after|within|only|until)\b)"
    r"|An? [a-z]+(?<!ing)(?<!ed)(?<!al) [a-z]+[^\Wsciu]s (?!of )"
)
_DEFINES = r"(?:is|are|means?|refers?|describes?|denotes?|stands for)\b"


def is_glossary(source: Path, files: Sequence[SourceFile]) -> bool:
    if not source.is_dir():
        name = source.stem.replace("_", " ").replace("-", " ")
        named = source.suffix.lower() in MARKDOWN.suffixes and "glossary" in name.lower().split()
        return (named and not NAMES_FAQ.search(name) and not _is_short_page(files[0])) or _is_glossary_page(
            files[0], alone=True
        )
    pages = [file for file in files if file.document and (file.document.blocks or file.document.front.pairs)]
    pages = [page for page in pages if page.name.lower() not in _ABOUT_THE_FOLDER] or pages
    markdown = [page for page in pages if page.path.suffix.lower() in MARKDOWN.suffixes]
    if _NAMES_GLOSSARY.search(source.resolve().name):
        return 2 * len(markdown) > len(pages)
    entries = [page for page in markdown if _is_glossary_page(page, alone=False)]
    if 2 * len(entries) == len(pages) > 0:
        return all(page in entries or (page.document and is_faq(page.document, page.name)) for page in pages)
    return 2 * len(entries) > len(pages)


def _is_glossary_page(file: SourceFile, *, alone: bool) -> bool:
    document, suffix = file.document, file.path.suffix.lower()
    if document and document.declares_glossary:
        return True
    if not document or suffix not in (*MARKDOWN.suffixes, *HTML.suffixes):
        return False
    page, *topics = topics_of(document, file.name)
    if suffix in MARKDOWN.suffixes and _is_entry(document, page, topics, alone=alone) and file.name.lower() != "readme":
        return True
    if is_faq(document, file.name) or _is_short_page(file):
        return False
    first = [topic.title for topic in topics[:1] if not page.blocks or len(topics) == 1]
    named = any(map(_NAMES_GLOSSARY.search, (file.name, page.title, *first)))
    size = sum(len(block.text) for block in document.blocks)
    if suffix in HTML.suffixes:
        listed = _in_definition_lists(document.blocks)
        return listed > 0 and (named or 2 * listed >= size)
    if named or _is_manual(document.blocks) or file.name.lower() == "readme":
        return named
    return _lists_terms(document.blocks, size) or _headed_by_terms(topics)


def _is_short_page(file: SourceFile) -> bool:
    """Whether it is only sentences under a title of its own, which the name of its file does not make a glossary."""
    title, *rest = (file.document and file.document.blocks) or [Block("paragraph", 1)]
    plain = (
        _is_prose(one) and not (one.bold or one.marker or _NAMED.match(one.text)) and one.text.endswith(".")
        for one in rest
    )
    return title.rank == 1 and not _NAMES_GLOSSARY.search(title.text) and bool(rest) and all(plain)


def _is_manual(blocks: Sequence[Block]) -> bool:
    """Whether a page has much code, or keeps telling its reader what to do."""
    code = [block.text for block in blocks if block.kind == "code"]
    words = " ".join(block.text for block in blocks)
    addressed = len(_TO_THE_READER.findall(words))
    much_code = (len(code) > 1 or len(words) > 500) and 12 * sum(map(len, code)) > len(words)
    return much_code or (addressed > 2 and 50 * addressed > len(words.split()))


def _is_entry(document: Document, page: Topic, topics: Sequence[Topic], *, alone: bool) -> bool:
    """Whether the page is about one term. A page of many sections or instructions is not, even if it starts so."""
    if not _ENTRY_KEYS.isdisjoint(key.text.lower() for key, _ in document.front.pairs) or (
        document.title and not document.blocks
    ):
        return True
    texts = [topic for topic in topics if topic.blocks]
    term = page.title if page.blocks or not texts or texts[0].rank > 1 else texts[0].title
    if any(_DEFINING_HEADING.fullmatch(topic.title) and not asks(topic.title) for topic in texts[:2]):
        return len(texts) <= 5
    opening = page.blocks or (texts[0].blocks if texts else [])
    if (
        not opening
        or asks(term)
        or (not page.blocks and asks(texts[0].title) and "what is" not in texts[0].title.lower())
    ):
        return False
    if len(texts) > (3 if alone else 6) or not _is_prose(opening[0]) or (texts and _is_manual(document.blocks)):
        return False
    titled = bool(document.title) or any(block.rank == 1 for block in document.blocks)
    if not titled and (alone or texts):
        return False
    return _defines(term, opening[0].text, written=titled) or (not alone and not texts and _is_phrase(opening[0].text))


def _is_prose(block: Block) -> bool:
    return block.kind == "paragraph" and block.marker != "-"


def _defines(term: str, text: str, *, written: bool = True) -> bool:
    """Whether a text says what the term is. A term that was `written` in lower case is no ordinary heading."""
    lemma, aliases = split_acronym(term)
    names = "|".join(re.escape(name.removesuffix("s")).replace(r"\ ", "[ -]") for name in (lemma, *aliases))
    sentence = first_sentence(text[:400])
    if re.search(
        rf"(?:^|, )(?:\S+ ){{0,2}}\W?(?:{names})\w{{0,2}}\W?(?: \([^()]*\)|,[^,]*,| or \w+)? {_DEFINES}", sentence, re.I
    ):
        return not re.search(r"\b(?:is|are) (?:not |also )?\w+ed\b(?! as| to)", sentence[: len(term) + 30])
    if _TO_THE_READER.search(sentence):
        return False
    return (written and bool(_PLAIN_TERM.fullmatch(term)) and term[0].islower()) or (
        bool(re.match(r"(?:An?|The|Any) ", text))
        and _is_phrase(sentence)
        and not (_SAYS_WHAT_HAPPENS.match(sentence) or re.match(rf"\w+ (?i:{names}) [a-z]+[^\Wsiu]s ", sentence))
    )


def _is_phrase(text: str) -> bool:
    """Whether a text may be a bare description: its first clause has no "is" or "can", and speaks to no one."""
    clause = re.split(r"[.;:]|\b(?:that|which|who|whose|where|when)\b", text.lower())[0]
    short = len(clause.split()) <= 3 or clause.startswith(("a ", "an ", "the ", "any "))
    return short and AUXILIARIES.isdisjoint(clause.split()) and not _TO_THE_READER.search(clause)


def _headed_by_terms(topics: Sequence[Topic]) -> bool:
    """Whether half of the headings are defined by their text, or are many and in the order of the alphabet."""
    entries = [topic for topic in topics if topic.blocks and not _DEFINING_HEADING.fullmatch(topic.title)]
    owned = [topic for topic in topics if topic.blocks and _DEFINING_HEADING.fullmatch(topic.title)]
    entries = [topic for topic in entries if not topic.above[-1].rank or not topic.above[-1].title[:1].islower()]
    titles = [topic.title.casefold() for topic in entries]
    if (
        len(titles) > 4
        and titles == sorted(titles)
        and all(map(_PLAIN_TERM.match, titles))
        and titles[0][0] != titles[-1][0]
    ):
        return True
    defined = len(owned) + sum(_defines(one.title, one.blocks[0].text) for one in entries if _is_prose(one.blocks[0]))
    return defined > 0 and 2 * defined >= len(entries) + len(owned)


def _in_definition_lists(blocks: Sequence[Block]) -> int:
    """How much text follows a <dt>."""
    size, open_lists, labelled = 0, 0, False
    for block in blocks:
        open_lists += (block.kind == "start" and block.group == "dl") - (block.kind == "end" and block.group == "dl")
        labelled = open_lists > 0 and (labelled or block.kind == "label")
        size += len(block.text) * labelled
    return size


def _instructs(block: Block) -> bool:
    """Whether bold words only stress the start of a sentence, or label a rule."""
    rest = block.text[len(block.bold) :]
    runs_on = re.match(rf" (?!{_DEFINES})[a-z]", rest) and not block.bold.endswith((":", ".", "-", "–", "—"))
    return bool(runs_on or _TO_THE_READER.search(re.split(r"\. |\b(?:that|which|who|when)\b", rest)[0]))


def _lists_terms(blocks: Sequence[Block], size: int) -> bool:
    """Whether half of the text is terms with their definitions, as bullets, paragraphs or rows."""
    listed = _in_definition_lists(blocks)
    for at, block in enumerate(blocks):
        before = blocks[at - 1] if at else block
        if block.kind == "table":
            header = [cell.strip() for cell in block.text.partition("\n")[0].strip("|").split("|")]
            terms = header_score(header, Options()) >= 4 or (len(header) == 2 and _defines(*header))
        else:
            named = _NAMED.match(block.text)
            under_term = len(before.text) < 60 and (before.bold == before.text or (before.marker and not block.marker))
            terms = block.kind == "paragraph" and bool(
                (block.bold and not _instructs(block))
                or re.search(r"(?m)^: ", block.text)
                or (named and _defines(block.text[: named.start(1)].rstrip(":-–— "), named[1]))
                or (at and under_term and before.kind == "paragraph" and _defines(before.text, block.text))
            )
        listed += len(block.text) * terms
    return 2 * listed >= size - sum(len(block.text) for block in blocks if block.rank) > 0
