"""Read the text of a Word paragraph as it stands with every tracked change accepted."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rag_assets.pipeline.parsed.characters import from_symbol_font, with_superscript
from rag_assets.pipeline.reading.word.fields import legacy_field_text

NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
}
# Fallback is the same drawing again, for older versions of Word.
SKIPPED_TAGS = frozenset(["del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "instrText"])
_LINKS = {"blip": "embed", "imagedata": "id", "chart": "id", "relIds": "dm", "OLEObject": "id", "objectEmbed": "id"}
_REFERENCES = ("footnoteReference", "endnoteReference", "commentReference")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def tag_name(element: Any) -> str:
    """Return the element's tag without its namespace, or "" for a node such as a comment."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute_at(element: Any, path: str, attribute: str = "val") -> str | None:
    """Return a w: attribute of the element at `path`: "" if it lacks that, and None if there is no such element."""
    target = element.find(path, NAMESPACES)
    return None if target is None else str(target.get(f"{{{NAMESPACES['w']}}}{attribute}", ""))


def is_on(element: Any, path: str) -> bool:
    """Return whether the on/off property at `path` is present and not switched off."""
    return attribute_at(element, path) not in (None, "0", "false", "off")


def children(element: Any, *names: str) -> Iterator[Any]:
    """Yield children with these tag names, looking through wrappers like content controls and tracked insertions."""
    for child in element:
        if tag_name(child) in names:
            yield child
        elif tag_name(child) not in SKIPPED_TAGS:
            yield from children(child, *names)


@dataclass
class Content:
    """The text of a paragraph and the things attached to it.

    `bold` says that all its text is bold. `notes` are (kind, id) pairs, `comments` are their ids, and `links`
    are the relationship ids of its pictures, charts and embedded objects.
    """

    text: str = ""
    bold: bool = True
    text_boxes: list[Any] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)


def content_of(paragraph: Any) -> Content:
    """Return the paragraph's content, leaving out hidden and struck-through text."""
    content = Content()
    superscript = ""  # Word may split one exponent over several runs
    for run in children(paragraph, "r", "oMath"):
        if _is_hidden(run):
            continue
        text = _equation_text(run) if tag_name(run) == "oMath" else "".join(_read_run(run, content))
        if attribute_at(run, "w:rPr/w:vertAlign") == "superscript" and not text.startswith(" ["):
            superscript += text
        elif superscript.isdecimal() and text[:1] in ("/", "⁄"):  # the top of a fraction
            content.text, superscript = f"{content.text} {superscript}{text}", ""
        elif text:
            content.text, superscript = with_superscript(content.text, superscript) + text, ""
            content.bold &= is_on(run, "w:rPr/w:b") or not text.strip()
    content.text = with_superscript(content.text, superscript)
    return content


def _read_run(run: Any, content: Content) -> Iterator[str]:
    """Yield the pieces of a run's text, and add its text boxes, pictures and notes to `content`."""
    font = attribute_at(run, "w:rPr/w:rFonts", "ascii") or ""
    for element in children(run, "t", "sym", "ffData", "txbxContent", *_LINKS, *_REFERENCES, *_CHARACTERS):
        name = tag_name(element)
        if name == "t":
            yield "".join(from_symbol_font(character, font) for character in element.text or "")
        elif name == "sym":
            yield symbol_of(element)
        elif name == "txbxContent":
            content.text_boxes.append(element)
        elif name == "ffData":
            yield legacy_field_text(element)
        elif name in _LINKS:
            relation = element.get(f"{{{NAMESPACES['r']}}}{_LINKS[name]}")
            is_icon = name == "imagedata" and run.find(".//{*}OLEObject[@DrawAspect='Icon']") is not None
            content.links += [relation] if relation and not is_icon else []
        elif name == "commentReference":
            content.comments.append(attribute_at(element, ".", "id") or "")
        elif name.endswith("Reference"):
            content.notes.append((name.removesuffix("Reference"), attribute_at(element, ".", "id") or ""))
            yield f" [{content.notes[-1][1]}]"
        else:
            yield _CHARACTERS[name]


def _equation_text(element: Any) -> str:
    """Return an equation on one line, with powers and fractions spelt out so that their digits do not run together."""
    name = tag_name(element)
    if name == "t":
        return str(element.text or "")
    text = "".join(_equation_text(child) for child in element if tag_name(child) not in SKIPPED_TAGS)
    marks = {"sup": "^", "sub": "_", "den": "/", "num": ""}
    if text and name in marks:
        return marks[name] + (text if text.lstrip("-−").isalnum() else f"({text})")
    return f" {text} " if name == "f" else text


def symbol_of(element: Any) -> str:
    """Return the Unicode character for a Word symbol element (w:sym)."""
    code = int(attribute_at(element, ".", "char") or "20", 16)
    return from_symbol_font(chr(code | 0xF000) if code < 0x100 else chr(code), attribute_at(element, ".", "font") or "")


def remove_runs_hidden_by_style(root: Any, style_parts: list[Any]) -> None:
    """Remove the runs whose character style hides them or strikes them out."""
    styles = (style for part in style_parts for style in children(part, "style"))
    hiding = {attribute_at(style, ".", "styleId") for style in styles if _is_hidden(style)}
    for run in list(root.iterfind(".//w:r", NAMESPACES)) if hiding else []:
        if attribute_at(run, "w:rPr/w:rStyle") in hiding:
            run.getparent().remove(run)


def _is_hidden(run_or_style: Any) -> bool:
    return any(is_on(run_or_style, f"w:rPr/w:{tag}") for tag in ("vanish", "strike", "dstrike"))
