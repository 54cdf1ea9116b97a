"""Work out the numbers that Word puts before the paragraphs of its lists and headings."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from rag_assets.pipeline.reading.word.runs import NAMESPACES, attribute_at, is_on

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


@dataclass
class Numbering:
    """The counters of a document's lists. `definitions` is its numbering part, if it has one."""

    definitions: Any
    _counters: dict[str, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    _begun: set[tuple[str, int]] = field(default_factory=set)

    def next_label(self, holders: list[Any]) -> str:
        """Count a paragraph and return its label, such as "3." or "2.1", or "" for a bullet or no list.

        `holders` are the paragraph and then the styles that it inherits, the nearest first.
        """
        list_id = _inherited(holders, "w:pPr/w:numPr/w:numId") or ""
        instance = self._find("w:num[@w:numId=$key]", list_id)
        abstract = self._abstract_of(instance)
        if abstract is None:
            return ""
        depth = _depth_of(holders, abstract)
        levels = [_level(instance, abstract, i) for i in range(depth + 1)]
        if levels[depth] is None:
            return ""
        # Lists that share a definition share its counters, until one of them says where it starts.
        counters = self._counters[attribute_at(abstract, ".", "abstractNumId") or ""]
        restart = attribute_at(instance, f"w:lvlOverride[@w:ilvl='{depth}']/w:startOverride")
        if restart and (list_id, depth) not in self._begun:
            counters[depth] = int(restart)
        else:
            counters[depth] = counters.get(depth, _start(levels[depth]) - 1) + 1
        self._begun.add((list_id, depth))
        for deeper in [i for i in counters if i > depth]:
            level = _level(instance, abstract, deeper)
            if level is None or attribute_at(level, "w:lvlRestart") != "0":
                del counters[deeper]
        return _label(levels, counters)

    def _find(self, path: str, key: str) -> Any:
        found = [] if self.definitions is None else self.definitions.xpath(path, key=key, namespaces=NAMESPACES)
        return found[0] if found else None

    def _abstract_of(self, instance: Any) -> Any:
        """Return the definition of a list, following a link to a list style."""
        key = None if instance is None else attribute_at(instance, "w:abstractNumId")
        abstract = self._find("w:abstractNum[@w:abstractNumId=$key]", key or "")
        style = None if abstract is None else attribute_at(abstract, "w:numStyleLink")
        return self._find("w:abstractNum[w:styleLink/@w:val=$key]", style) if style else abstract


def _inherited(holders: list[Any], path: str) -> str | None:
    return next((value for holder in holders if (value := attribute_at(holder, path)) is not None), None)


def _depth_of(holders: list[Any], abstract: Any) -> int:
    """Return the paragraph's level in its list, from 0: its own, or else the level that names its style."""
    styles = [attribute_at(holder, ".", "styleId") for holder in holders[1:]]
    linked = {
        attribute_at(level, "w:pStyle"): attribute_at(level, ".", "ilvl")
        for level in abstract.iterfind("w:lvl", NAMESPACES)
    }
    by_style = next((linked[style] for style in styles if style in linked), None)
    path = "w:pPr/w:numPr/w:ilvl"
    return min(8, max(0, int(attribute_at(holders[0], path) or by_style or _inherited(holders, path) or 0)))


def _level(instance: Any, abstract: Any, depth: int) -> Any:
    own = instance.find(f"w:lvlOverride[@w:ilvl='{depth}']/w:lvl", NAMESPACES)
    return abstract.find(f"w:lvl[@w:ilvl='{depth}']", NAMESPACES) if own is None else own


def _start(level: Any) -> int:
    return int(attribute_at(level, "w:start") or 0)


def _label(levels: list[Any], counters: dict[int, int]) -> str:
    """Return the last level's pattern, such as "%1.%2", with each level's counter in that level's format."""
    if attribute_at(levels[-1], "w:numFmt") == "bullet":
        return ""

    def number(match: re.Match[str]) -> str:
        depth = int(match[1]) - 1
        if depth >= len(levels) or levels[depth] is None:
            return ""
        form = "decimal" if is_on(levels[-1], "w:isLgl") else attribute_at(levels[depth], "w:numFmt") or ""
        return written_number(counters.get(depth, _start(levels[depth])), form)

    return re.sub(r"%([1-9])", number, attribute_at(levels[-1], "w:lvlText") or "").strip()


def written_number(number: int, form: str) -> str:
    """Return a number in one of Word's formats. Those for other scripts are written in digits."""
    if form.endswith("Letter") and 0 < number < 1000:
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif form.endswith("Roman") and 0 < number < 4000:
        text = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    else:
        text = "" if form == "none" else f"{number:02}" if form == "decimalZero" else str(number)
    return text.upper() if form.startswith("upper") else text
