"""Rewrites what a page shows by its style, attributes and widgets as the plain elements that `html_blocks` reads.

It marks an element with `data-unseen` and the reason, `part-tab` and its label, or `data-frame` if it is a box.
"""

import re
from collections.abc import Sequence

from bs4.element import NavigableString, Tag

from core_runtime.importing.parse.document import CHECK_BOX, HIDDEN, INCLUDES, STRUCK, Document
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.page_styles import OPENS, WHITE, Properties, is_hidden, is_inkless, styles_of
from core_runtime.text.symbol_fonts import as_drawn, signs_of

_POINTERS = ("aria-controls", "data-target", "data-bs-target", "data-tab-target", "popovertarget", "href", "onclick")
_TAB = re.compile(r"(?:^| )(?:tab|tablinks?|[\w-]*tab-(?:label|button|btn|link))(?: |$)")
_PANEL = re.compile(r"tab-?(?:pane|content)l?(?: |$)|tabs-pane|tabbed-(?:block|content)")
_FOLDS = re.compile(r"accordion|collaps|toggle|expand|spoiler|faq\W*(?:answer|question)")
_FRAME = re.compile(
    r"(?:^|[ _-])(?:admonition|callout|note|tip|warning|alert|notice|panel|card|\w*box|sidebar|macro)(?: |$)"
)
_ICON = re.compile(r"\b(?:fa|bi|icon|glyphicon|mdi|octicon|lucide)-(?:(check|tick)|times|xmark|cross|close|x)\b")
_YES_OR_NO = re.compile(
    r"\W*(?:yes|no|tick|cross|check(?: ?mark)?|(?:not )?(?:included|available|supported))?\W*", re.I
)
_TITLE, _HEADING = re.compile("title$"), re.compile("^h[2-6]$")
_NUMBERING = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
_OFF_THE_LINE = {"super": "sup", "sub": "sub"}


def names_of(element: Tag) -> set[str]:
    return {name.lower() for name in (*element.attrs.get("class", ()), *str(element.attrs.get("role", "")).split())}


def as_seen(elements: Sequence[Tag], document: Document) -> None:
    """`elements` are all those of a page, in order."""
    styles, scripted = styles_of(elements, document.sheets), any(one.name == "script" for one in elements)
    named = [(one, " ".join(sorted(names_of(one))) if one.attrs else "") for one in elements]
    controls = {target: one for one in elements if one.attrs for target in _targets(one)}
    _label_tabs(named, controls)
    for one, names in named:
        if (style := styles.get(id(one))) is not None:
            if not is_hidden(style) or _opens(one, names, style, controls, scripted=scripted):
                _restyle(one, names, style, styles.get(id(one.parent), {}), document)
            else:
                one["data-unseen"] = HIDDEN
        if _FRAME.search(names):
            if (first := one.find()) and _HEADING.match(first.name) and tidy(first.get_text()).lower() in names.split():
                first.name = "p"  # "Note" over a note names its kind, and starts no section.
            is_titled = one.find("p", class_=_TITLE, recursive=False) and one.find(_HEADING)
            one["data-box" if is_titled else "data-frame"] = ""
        if one.name.startswith("ac:"):
            _from_confluence(one)
        elif one.name == "math":
            _on_one_line(one, document)
        elif (one.attrs or one.name == "svg") and (words := _shown(one, names)):
            one.name = "span"
            one.insert(0, words)
            for inner in one.find_all(recursive=False):
                inner["data-unseen"] = "a control"


def _on_one_line(formula: Tag, document: Document) -> None:
    """Powers, fractions and roots are written out. Any other layout, such as a matrix, is reported."""
    for one in reversed(formula.find_all()):
        parts = one.find_all(recursive=False)
        if one.name.startswith("annotation"):
            one["data-unseen"] = HIDDEN
        elif one.name in ("msup", "msub") and parts:
            parts[-1].wrap(Tag(name=one.name[1:]))
        elif one.name in ("mfrac", "msqrt"):
            for part in parts if one.name == "mfrac" else [one]:
                if len(list(part.stripped_strings)) > 1:
                    part.insert(0, "(")
                    part.append(")")
            one.insert(0, " " if one.name == "mfrac" else "√")
            for part in parts[1:] if one.name == "mfrac" else ():
                part.insert(0, "/")
        elif parts and one.name not in ("mrow", "mstyle", "mpadded", "semantics"):
            document.warn(formula.sourceline or 1, one.get_text(" "), "is part of a formula whose layout is lost")


def _targets(control: Tag) -> list[str]:
    """The ids that an element may open."""
    stated = " ".join(str(control[key]) for key in _POINTERS if key in control.attrs)
    return re.findall(r"(?<![\w./-])[\w:-]+(?![\w./-])", stated) if stated and "/" not in stated else []


def _opens(element: Tag, names: str, style: Properties, controls: dict[str, Tag], *, scripted: bool) -> bool:
    """Whether a reader can bring a hidden element to light."""
    if OPENS in style or element.get("hidden") == "until-found":
        return element.name != "input"
    if element.get("id") in controls or _FOLDS.search(names) or _PANEL.search(names):
        return True
    before = element.find_previous_sibling() if element.name in ("div", "dd", "p", "section", "ul") else None
    if scripted and before and before.get_text().rstrip().endswith("?") and not element.find_next_sibling("p"):
        return True
    return any(
        one.attrs.keys() & {"aria-expanded", "onclick"}
        or (one.name == "button" and (one is not before or one.get_text().rstrip().endswith("?")))
        or (one is before and _FOLDS.search(" ".join(names_of(one))) and "answer" not in str(one.get("class")))
        for one in ((before, *before.find_all(recursive=False, limit=1)) if before else ())
    )


def _restyle(element: Tag, names: str, style: Properties, outer: Properties, document: Document) -> None:
    # A task that is done is often struck through, and still holds.
    if "line-through" in style.get("text-decoration", "") and "checked" not in names:
        element["data-unseen"] = STRUCK
    unseen, font = is_inkless(style) and OPENS not in style, style.get("font-family", "").partition(",")[0]
    signs = signs_of(font.strip("'\"")) if font else None
    for text in [one for one in element.children if type(one) is NavigableString] if unseen or signs else ():
        if unseen and text.strip():
            text.wrap(Tag(name="span", attrs={"data-unseen": HIDDEN}, sourceline=element.sourceline))
        elif (drawn := as_drawn(text, signs)) != text:
            rest_of_word = re.split(r"\W", text.find_next(string=True) or "", maxsplit=1)[0]
            document.restate(element.sourceline or 1, text + rest_of_word, drawn + rest_of_word)
            document.warn_of_signs(element.sourceline or 1, drawn)
            text.replace_with(drawn)
    for at, side in ((0, "before"), (len(element) + 1, "after")):
        if re.search(r"[^\W_]|[✓✔✗✘☐☑☒$€£%]", style.get(side, "")):
            element.insert(at, style[side])
    if element.name == "span":
        shift = style.get("top", "") if style.get("position") == "relative" else ""
        lifted = re.match(r"-[\d.]*[1-9]", shift) or re.match(r"[\d.]*[1-9]", style.get("vertical-align", ""))
        is_power = lifted and re.fullmatch(r"[-−]?\d{1,3}", element.get_text())
        element.name = "sup" if is_power else _OFF_THE_LINE.get(style.get("vertical-align", ""), "span")
    stands_apart = style.get("display") == "block" or re.search("flex|grid", outer.get("display", ""))
    if stands_apart and element.name != "pre" and not element.find_parent("pre"):
        element.insert(0, " ")
        element.append(" ")
    if element.name == "ol" and style.get("list-style") in _NUMBERING:
        element["type"] = _NUMBERING[style["list-style"]]
    is_shaded = style.get("background", WHITE) != outer.get("background", WHITE)
    if is_shaded or re.search("solid|dashed|dotted", style.get("border", "")):
        element["data-frame"] = ""


def _label_tabs(named: Sequence[tuple[Tag, str]], controls: dict[str, Tag]) -> None:
    """A panel's label is the tab that it names or that points to it, or else the next of the last row of tabs."""
    ids = {one["id"]: one for one, _ in named if "id" in one.attrs}
    rows: list[tuple[Tag | None, dict[int, Tag]]] = []
    for one, names in named:
        in_row = one.name == "label" and one.parent and "tabbed" in str(one.parent.get("class"))
        if in_row or (_TAB.search(names) and not one.find(("p", "button", "pre", "table"))):
            row = one.parent.parent if one.parent and one.parent.name == "li" else one.parent
            rows += [(row, {})] if not rows or rows[-1][0] is not row else []
            rows[-1][1][id(one)] = one
        elif _PANEL.search(names) and not ((first := one.find()) and _PANEL.search(" ".join(names_of(first)))):
            waiting = rows[-1][1] if rows else {}
            tab = ids.get(str(one.get("aria-labelledby"))) or controls.get(str(one.get("id")))
            if tab := tab or next(iter(waiting.values()), None):
                waiting.pop(id(tab), None)
                panel = one if one.name == "div" else one.wrap(Tag(name="div", sourceline=one.sourceline))
                panel["part-tab"], tab["data-moved"] = tidy(tab.get_text()), ""
            if rows and not waiting:
                rows.pop()


def _shown(element: Tag, names: str) -> str:
    """The state of a check box, the value of a field, or the name of an icon that says something."""
    name, kind = element.name, str(element.get("type", "text")).lower()
    if name == "input" and kind in ("checkbox", "radio"):
        works_the_page = re.search(
            r"\btab|toggle|accordion", f"{names} {element.parent and element.parent.get('class')}"
        )
        return "" if works_the_page else f" {CHECK_BOX[element.has_attr('checked')]} "
    if name == "input":
        return "" if kind in ("hidden", "password", "submit", "reset", "search") else str(element.get("value", ""))
    if name == "option" and element.has_attr("selected") and (menu := element.find_parent("select")):
        menu.insert_before(element.extract().get_text().strip())
    elif element.has_attr("aria-checked") or re.search(r"\bcheckbox-o(?:n|ff)\b", names):
        element.name = "span"
        element.insert(0, f"{CHECK_BOX[element.get('aria-checked') == 'true' or 'checkbox-on' in names]} ")
    elif element.has_attr("data-inline-task-id"):
        element.insert(0, f"{CHECK_BOX['checked' in names]} ")
    elif name == "time" and not element.contents:
        return str(element.get("datetime", ""))
    elif name in ("img", "svg") or (name in ("i", "span") and not element.contents):
        title = element.find("title")
        words = str(element.get("alt") or element.get("aria-label") or element.get("title") or "")
        words = words or (title.extract().get_text() if title else "")
        if not words and (icon := _ICON.search(names)):
            words = "✓" if icon[1] else "✗"
        if words and not element.find_parent(("a", "button")):
            cell = element.find_parent(("td", "th"))
            if "emo" in names or _YES_OR_NO.fullmatch(words) or (cell and not any(cell.stripped_strings)):
                return f" {words} "
    return ""


def _from_confluence(element: Tag) -> None:
    """An element of Confluence's storage format. A macro shows its body and its title, but no other setting."""
    kind, name = element.name[3:], str(element.get("ac:name", ""))
    if kind == "structured-macro":
        title = element.find("ac:parameter", {"ac:name": "title"}, recursive=False)
        label = [f"{name.capitalize()}:"] * (name in ("info", "note", "tip", "warning"))
        label += [title.extract().get_text()] if title else []
        if element.find("ac:parameter", {"ac:name": "hidden"}, string="true", recursive=False):
            element["data-unseen"] = HIDDEN
        elif element.find(("ac:rich-text-body", "ac:plain-text-body")):
            element.name, element["part-label"] = "div", " ".join(label)
        elif label:
            element.insert(0, " ".join(label))
        elif "include" in name:
            element["data-unseen"] = INCLUDES
    elif kind in ("parameter", "placeholder", "task-id", "task-uuid"):
        element["data-unseen"] = "a macro's setting"
    elif kind == "task-status":
        element.insert_before(f"{CHECK_BOX[element.get_text() == 'complete']} ")
        element["data-unseen"] = "a macro's setting"
    elif kind == "link" and not element.get_text().strip() and (target := element.find()):
        element.append(str(target.get("ri:content-title") or target.get("ri:filename") or ""))
    elif kind == "emoticon":
        element.append(f"({name})")
    element.name = {"plain-text-body": "pre", "task-list": "ul", "task": "li"}.get(kind, element.name)
