"""Resolves the CSS of a page, for a wide screen."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import cssselect2
import tinycss2
from bs4.element import Tag
from tinycss2.color3 import parse_color

from core_runtime.importing.formats import CSS_IMPORT

Properties = dict[str, str]
OPENS = "opens"
"""Stands among the properties of an element that a rule shows in another state, such as `:checked`."""

WHITE = "#ffffff"
_SCREEN_PIXELS, _CANVAS = 1280, {"color": "#000000", "background": WHITE}
_OLD_ATTRIBUTES = {"bgcolor": "background", "background": "background", "color": "color", "text": "color"}
_OLD_ATTRIBUTES |= {"face": "font-family"}
_INHERITED = ("visibility", "font-size", "font-family", "color", "background")
_ALIASES = {"background-color": "background", "text-decoration-line": "text-decoration", "border-left": "border"}
_ALIASES |= {"max-height": "height", "overflow-y": "overflow", "list-style-type": "list-style", "clip-path": "clip"}
_ALIASES |= {"background-image": "background"}
_SHOWING = ("display", "visibility", "height", "opacity")
_READ = {*_INHERITED, *_ALIASES.values(), "display", "opacity", "left", "top", "vertical-align", "content"}
_READ |= {"animation", "text-indent", "position"}
_OPENED = r":checked|:target|\.(?:is-)?(?:active|open|show|expanded)(?![\w-])|\[open\]"
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)")
_LONGEST_VALUE, _DEEPEST_VARIABLE = 200, 8
_STATE = re.compile(rf":not\((?:{_OPENED})\)|(?<=[\w\]])(?:{_OPENED})|:checked|:target")
# What these names mean in every common framework, for a page whose style sheet is elsewhere.
_HIDING_CLASS = re.compile(r"(?:^| )(?:hidden|d-none|sr-only|visually-hidden|screen-reader-text)(?: |$)")
_RESPONSIVE_CLASS = re.compile(r":|-(?:block|flex|inline)")


class _Element(cssselect2.ElementWrapper):  # type: ignore[misc]
    @property
    def previous_siblings(self) -> Iterator[Any]:
        """For `a ~ b`, the first sibling that matches `a` stands for all. A long page cannot afford to try each."""
        one, firsts = self, getattr(self.parent, "firsts", None)
        yield from (first for first in (firsts or {}).values() if first.index < self.index)
        while firsts is None and (one := one.previous) is not None:
            yield one


def styles_of(elements: Sequence[Tag], sheets: Mapping[str, Sequence[str]]) -> dict[int, Properties]:
    """The style of each element that has any, by its `id()`. Generated text is under `before` and `after`."""
    elements = [*(page for one in elements[:1] if (page := one.parent)), *elements]
    linked = any(_is_link(one) and one.get("href") not in sheets for one in elements)
    styles, variables = dict[int, Properties](), dict[int, Properties]()
    for one, matched in zip(elements, _matches(elements, sheets), strict=True):
        known = variables[id(one)] = variables.get(id(one.parent), {})
        stated, classes = one.attrs, " ".join(one.attrs.get("class", ()))
        style = {name: value for name, value in styles.get(id(one.parent), {}).items() if name in _INHERITED}
        if (
            "hidden" in stated
            or (one.name == "dialog" and "open" not in stated)
            or (linked and _HIDING_CLASS.search(classes) and not _RESPONSIVE_CLASS.search(classes))
        ):
            style["display"] = "none"
        style |= {name: str(stated[key]).lower() for key, name in _OLD_ATTRIBUTES.items() if key in stated}
        if matched or "style" in stated:
            cascade = [
                (important, pseudo or name, value)
                for *_, pseudo, declared in (*matched, (None, _declared(str(stated.get("style", "")))))
                for important, name, value in declared
                if bool(pseudo) == (name == "content") and value != "inherit"
            ]
            own = {name: value for _, name, value in sorted(cascade, key=lambda one: one[0])}
            if defined := {name: own.pop(name) for name in list(own) if name.startswith("--")}:
                above = known | defined
                known = variables[id(one)] = known | {name: _filled(value, above) for name, value in defined.items()}
            for name, value in own.items():
                if "var(" in value:
                    value = _value(name, tinycss2.parse_component_value_list(_filled(value, known)))
                style |= {name: value} if value not in ("inherit", "") else {}
            if style.keys() & _CANVAS and not linked:
                style = _CANVAS | style
        if style or "display" in styles.get(id(one.parent), ()):
            styles[id(one)] = style
    return styles


def _filled(value: str, variables: Properties) -> str:
    """With its `var()` put in. One that is not defined here stays, since another sheet may define it."""
    for _ in range(_DEEPEST_VARIABLE if "var(" in value else 0):
        value = _VARIABLE.sub(lambda found: variables.get(found[1]) or found[2] or found[0], value[:_LONGEST_VALUE])
    return value[:_LONGEST_VALUE]


def _is_link(element: Tag) -> bool:
    return element.name == "link" and [one.lower() for one in element.get_attribute_list("rel")] == ["stylesheet"]


def _matches(elements: Sequence[Tag], sheets: Mapping[str, Sequence[str]]) -> Iterator[Sequence[Any]]:
    """For each element, the rules that apply to it, the weakest first."""
    texts: list[str] = []
    for one in elements:
        if (one.name == "style" or _is_link(one)) and _on_screen(str(one.get("media", ""))):
            addresses = re.findall(CSS_IMPORT, one.get_text()) or [str(one.get("href"))] * ("disabled" not in one.attrs)
            texts += (*(text for address in addresses for text in sheets.get(address, ())), one.get_text())
    if not (rules := [rule for text in texts for rule in _rules(text)]):
        yield from [()] * len(elements)
        return
    matcher, before_tilde, is_plain = cssselect2.Matcher(), cssselect2.Matcher(), True
    for selectors, declared in rules:
        for selector in _compiled(selectors):
            matcher.add_selector(selector, declared)
        for tilde in re.finditer(r"(?<!\\)~(?!=)| of ", selectors):
            is_plain &= bool(lefts := _compiled(selectors[: tilde.start()]))  # Not so within brackets.
            for left in lefts:
                before_tilde.add_selector(left, left)
    # The page itself is `:root`, since it may lack an <html>.
    root = Element("page")
    copies = {id(elements[0]): root}
    for one in elements[1:]:
        stated = {key: value if isinstance(value, str) else " ".join(value) for key, value in one.attrs.items()}
        copies[id(one)] = SubElement(copies[id(one.parent)], one.name, stated)
        root.attrib |= stated if one.name == "html" else {}
    for seen in _Element.from_html_root(root).iter_subtree():
        firsts = vars(seen.parent).setdefault("firsts", {}) if is_plain and seen.parent else {}
        for *_, key in before_tilde.match(seen):
            firsts.setdefault(key, seen)
        yield matcher.match(seen)


@lru_cache(maxsize=1 << 14)
def _compiled(selectors: str) -> list[Any]:
    try:
        return list(cssselect2.compile_selector_list(selectors))
    except cssselect2.SelectorError:
        return []  # A browser too passes over a rule whose selector it does not know.


@lru_cache(maxsize=1024)
def _rules(sheet: str) -> list[tuple[str, list[tuple[bool, str, str]]]]:
    rules = []
    for rule in tinycss2.parse_stylesheet(sheet):
        if rule.type == "qualified-rule" and (declared := _declared(tinycss2.serialize(rule.content))):
            rules.append((selectors := tinycss2.serialize(rule.prelude), declared))
            if any(name in _SHOWING for _, name, _ in declared):
                switched = filter(_STATE.search, re.split(r",(?![^()]*\))", selectors))
                rules += ((_STATE.sub("", one), [(False, OPENS, "yes")]) for one in switched)
        elif rule.type == "at-rule" and rule.content:
            name = rule.lower_at_keyword
            if name in ("layer", "supports") or (name == "media" and _on_screen(tinycss2.serialize(rule.prelude))):
                rules += _rules(tinycss2.serialize(rule.content))
    return rules


@lru_cache(maxsize=1024)
def _declared(content: str) -> list[tuple[bool, str, str]]:
    """Whether each declaration is important, its property and its value."""
    return [
        (one.important, name, _value(name, one.value))
        for one in tinycss2.parse_blocks_contents(content, skip_comments=True)
        if one.type == "declaration"
        and ((name := _ALIASES.get(one.lower_name, one.lower_name)) in _READ or name.startswith("--"))
    ]


def _value(name: str, tokens: Sequence[Any]) -> str:
    if name == "content":
        return "".join(token.value for token in tokens if token.type == "string")
    written = tinycss2.serialize(token for token in tokens if token.type != "comment").strip().lower()
    colour = parse_color(written) if name in ("color", "background") else None
    if not isinstance(colour, tuple):
        return "inherit" if (name, written) == ("background", "none") else written
    if not colour[3]:
        return "transparent" if name == "color" else "inherit"
    return "#" + "".join(f"{round(255 * part):02x}" for part in colour[:3])


def _on_screen(media: str) -> bool:
    def holds(query: str) -> bool:
        bounds = re.findall(r"(min|max)-width\s*:\s*(\d+)[\d.]*(r?em)?", query)
        fits = all((int(size) * (16 if em else 1) <= _SCREEN_PIXELS) == (end == "min") for end, size, em in bounds)
        return (fits and not re.search("print|speech|dark|portrait", query)) != query.strip().startswith("not ")

    return any(map(holds, media.lower().split(",")))


def _is_zero(value: str) -> bool:
    return bool(re.fullmatch(r"0*\.?0+[a-z%]*", value))


def is_hidden(style: Properties) -> bool:
    """Whether nothing within the element can be seen."""
    return not style.keys() <= set(_INHERITED) and (
        style.get("display") == "none"
        or (_is_zero(style.get("opacity", "")) and "animation" not in style)
        or (_is_zero(style.get("height", "")) and style.get("overflow") == "hidden")
        or bool(re.match(r"rect\([01](?:px)?[, ]+[01]\D|inset\((?:50|100)%", style.get("clip", "")))
        or any(re.match(r"-(?:\d{4}|999|\d{3}r?em)", style.get(name, "")) for name in ("left", "top", "text-indent"))
    )


def is_inkless(style: Properties) -> bool:
    """Whether the element's own text cannot be seen, though that of one within it may be."""
    return (
        style.get("visibility") in ("hidden", "collapse")
        or _is_zero(style.get("font-size", ""))
        or style.get("color") in ("transparent", style.get("background", ""))
    )
