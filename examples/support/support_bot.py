"""Stands in for your assistant. It searches the folder `index`, and answers with the closest section."""

import re
from pathlib import Path


def words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))


def answer(prompt: str) -> dict[str, object]:
    pages = [path.read_text(encoding="utf-8") for path in sorted(Path(__file__).with_name("index").glob("*.md"))]
    sections = [section.partition("\n") for page in pages for section in page.split("\n## ")[1:]]
    asked, named = words(prompt), words(" ".join(re.findall("“(.*?)”", prompt)))
    score, text = max((2 * len(words(title) & asked) + len(words(text) & asked), text) for title, _, text in sections)
    is_known = score > 1 and named <= words(" ".join(pages))
    return {"text": text.strip() if is_known else "I don't know.", "contexts": [text]}
