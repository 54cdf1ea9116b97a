"""The text of a Word paragraph as it reads with every tracked change accepted."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rag_assets.pipeline.parsed.characters import from_symbol_font, with_superscript

NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
}
# Fallback is the same drawing again, for older versions of Word.
UNSEEN = frozenset(["del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "instrText"])
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def name_of(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def value(element: Any, path: str, attribute: str = "val") -> str | None:
    found = element.find(path, NAMESPACES)
    return None if found is None else str(found.get(f"{{{NAMESPACES['w']}}}{attribute}", ""))


def is_on(element: Any, path: str) -> bool:
    return value(element, path) not in (None, "0", "false", "off")


def children(element: Any, *names: str) -> Iterator[Any]:
    """The wanted children, looking through content controls and tracked insertions."""
    for child in element:
        if name_of(child) in names:
            yield child
        elif name_of(child) not in UNSEEN:
            yield from children(child, *names)


@dataclass
class Content:
    text: str = ""
    bold: bool = True
    text_boxes: list[Any] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)
    images: list[str] = field(default_factory=list)


def content_of(paragraph: Any) -> Content:
    content = Content()
    raised = ""  # Word may split one exponent over several runs
    for run in children(paragraph, "r", "oMath"):
        if any(is_on(run, f"w:rPr/w:{unseen}") for unseen in ("vanish", "strike", "dstrike")):
            continue
        text = _equation(run) if name_of(run) == "oMath" else "".join(_pieces(run, content))
        if value(run, "w:rPr/w:vertAlign") == "superscript" and not text.startswith(" ["):
            raised += text
        elif text:
            content.text, raised = with_superscript(content.text, raised) + text, ""
            content.bold &= is_on(run, "w:rPr/w:b") or not text.strip()
    content.text = with_superscript(content.text, raised)
    return content


def _pieces(run: Any, content: Content) -> Iterator[str]:
    font = value(run, "w:rPr/w:rFonts", "ascii") or ""
    for element in children(
        run, "t", "sym", "txbxContent", "blip", "imagedata", "footnoteReference", "endnoteReference", *_CHARACTERS
    ):
        name = name_of(element)
        if name == "t":
            yield "".join(from_symbol_font(character, font) for character in element.text or "")
        elif name == "sym":
            yield symbol_of(element)
        elif name == "txbxContent":
            content.text_boxes.append(element)
        elif name in ("blip", "imagedata"):
            relation = element.get(f"{{{NAMESPACES['r']}}}{'embed' if name == 'blip' else 'id'}")
            content.images += [relation] if relation else []
        elif name.endswith("Reference"):
            content.notes.append((name.removesuffix("Reference"), value(element, ".", "id") or ""))
            yield f" [{content.notes[-1][1]}]"
        else:
            yield _CHARACTERS[name]


def _equation(element: Any) -> str:
    """On one line, with powers and fractions spelt out so that their digits do not run together."""
    name = name_of(element)
    if name == "t":
        return str(element.text or "")
    text = "".join(_equation(child) for child in element if name_of(child) not in UNSEEN)
    marks = {"sup": "^", "sub": "_", "den": "/", "num": ""}
    if text and name in marks:
        return marks[name] + (text if text.lstrip("-−").isalnum() else f"({text})")
    return f" {text} " if name == "f" else text


def symbol_of(element: Any) -> str:
    code = int(value(element, ".", "char") or "20", 16)
    return from_symbol_font(chr(code | 0xF000) if code < 0x100 else chr(code), value(element, ".", "font") or "")
