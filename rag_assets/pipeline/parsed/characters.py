"""Restore characters as the author meant them: ligatures, symbol fonts, superscripts and line-end hyphens."""

import re
import unicodedata
from collections.abc import Container

# The Symbol font's layout. Word and many PDF writers store these codes at U+F000 and up.
_SYMBOL = dict(zip("abcdefghijklmnopqrstuvwxyz", "αβχδεφγηιϕκλµνοπθρστυϖωξψζ", strict=True))
_SYMBOL |= dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True))
_SYMBOL |= dict(zip("\xa3\xa5\xae\xb0\xb1\xb3\xb4\xb7\xb8\xb9\xbb\xd6\xd7\xe5-", "≤∞→°±≥×•÷≠≈√·∑−", strict=True))
_SYMBOL |= {c: c for c in " !#%&()+,./0123456789:;<=>?[]_{|}"}

_DINGBATS = re.compile(r"(?i)dings|dingbats")
# The tick boxes, ticks and crosses of Wingdings and Wingdings 2.
_WINGDINGS = {
    "": {0x6F: "☐", 0x70: "☐", 0xA8: "☐", 0x78: "☒", 0xFD: "☒", 0xFE: "☑", 0xFB: "✗", 0xFC: "✓"},
    "2": {0xA3: "☐", 0x2A: "☐", 0x51: "☒", 0x53: "☒", 0x54: "☒", 0x52: "☑", 0x4F: "✗", 0x50: "✓"},
}

_REPLACEMENTS: dict[int, str] = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_REPLACEMENTS |= dict.fromkeys([*range(32), 0x7F, 0xA0, 0x2028, 0x2029, 0x202F, *range(0x2000, 0x200B)], " ")
_REPLACEMENTS |= dict.fromkeys([0x200B, 0x200C, 0x200D, 0x2060, 0xFEFF], "") | {0x3BC: "µ", 0x2010: "-", 0x2011: "-"}
_REPLACEMENTS |= {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # full-width digits, signs and letters
_REPLACEMENTS |= {0x2044: "/", 0x2215: "/"}
_REPLACEMENTS |= dict.fromkeys(range(0xD800, 0xE000), "\ufffd")

_TO_SUPERSCRIPT = str.maketrans("0123456789-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻")
_SMALL_FRACTION = re.compile(r"[⁰¹²³⁴-⁹]+/[₀-₉]+|[¼-¾⅐-⅞]")
_UNIT_BASE = re.compile(r"(?:^|[\d(/·. ])(?:[kcmµ]?m|s|in|ft|min|h|K|kg|R|r|[a-zα-ω])$")
SOFT_HYPHEN = "\xad"


def from_symbol_font(character: str, font: str) -> str:
    """Return the Unicode character that a symbol font's character stands for; other characters are unchanged.

    An unknown code in a symbol font's private range is a bullet or an ornament, and becomes "•".
    """
    if len(character) != 1 or character.isspace():
        return character
    code = ord(character)
    is_private = 0xF020 <= code <= 0xF0FF
    if _DINGBATS.search(font) and (is_private or code < 0x100):
        family = re.search(r"(?i)wingdings[ -]?([23]?)", font)
        return " " if code & 0xFF == 0x20 else _WINGDINGS.get(family[1] if family else "none", {}).get(code & 0xFF, "•")
    if is_private:
        return _SYMBOL.get(chr(code - 0xF000), "•")
    if "Symbol" in font and character.isascii() and character.isalpha():
        return _SYMBOL.get(character, character) if re.fullmatch(r"(?:\w+\+)?Symbol(?:MT)?", font) else character
    return character


def is_symbol_font(font: str) -> bool:
    """Return whether the font's letters stand for other characters."""
    return "Symbol" in font or bool(_DINGBATS.search(font))


def plain_character(character: str) -> str:
    """Return a ligature as its letters, an odd space or hyphen as the plain one, and "" for a zero-width mark."""
    return character.translate(_REPLACEMENTS)


def normalise_characters(text: str) -> str:
    """Return the text in NFC, with plain characters and plain fractions."""
    return unicodedata.normalize("NFC", _plain_fractions(text.translate(_REPLACEMENTS)))


def _plain_fractions(text: str) -> str:
    """Return the text with its fractions in ordinary digits: 1⅜ and 1³/₈ become 1 3/8."""

    def plain(match: re.Match[str]) -> str:
        space = " " if match.string[: match.start()][-1:].isdigit() else ""
        return space + unicodedata.normalize("NFKC", match[0]).replace("⁄", "/")

    return text if text.isascii() else _SMALL_FRACTION.sub(plain, text)


def one_line(text: str) -> str:
    """Return the normalised text on one line, with single spaces and no soft hyphens."""
    return " ".join(normalise_characters(text).replace(SOFT_HYPHEN, "").split())


def with_superscript(before: str, superscript: str) -> str:
    """Return `before` with a superscript appended as a power (10^6, mm²), a degree sign or a note mark ([3])."""
    mark = superscript.strip()
    space = " " if superscript[-1:].isspace() else ""
    if not mark or not before.strip():
        return before + superscript
    if re.fullmatch(r"[-−–+]?\d{1,3}", mark):
        if re.search(r"(?<![\d.,])10$", before):
            return f"{before}^{re.sub('[−–]', '-', mark)}{space}"
        if re.fullmatch(r"[-−–][123]|[23]", mark) and _UNIT_BASE.search(before):
            return before + mark.translate(_TO_SUPERSCRIPT) + space
    if mark in ("o", "O", "0", "◦", "∘") and before.rstrip()[-1].isdigit():
        return f"{before}°{space}"
    if note := re.fullmatch(r"\(?(\d{1,3}(?:[,–-] ?\d{1,3})*|[a-z](?:,[a-z])*)\)?", mark):
        return f"{before.rstrip()} [{note[1].replace(' ', '')}]{space}"
    return before + superscript


def join_lines(first: str, second: str, vocabulary: Container[str] = ()) -> str:
    """Return two lines joined, mending a word that was broken at the end of the first.

    `vocabulary` holds the document's words, including hyphenated ones.
    """
    return prepare_line_end(first, second, vocabulary) + second


def prepare_line_end(first: str, second: str, vocabulary: Container[str]) -> str:
    """Return `first` ready for `second` to be appended: with a space added, or its last hyphen kept or dropped."""
    if not first or first.endswith(SOFT_HYPHEN):
        return first.rstrip(SOFT_HYPHEN)
    head = re.search(r"([^\W_]+)[-–]$", first[-40:])
    tail = re.match(r"[^\W_]+", second)
    if not head or not tail or tail[0] in ("and", "or", "to"):
        return first + " "
    left, right = head[1].casefold(), tail[0].casefold()
    if first[-1] != "-" or not (left + right).isalpha() or not tail[0][0].islower() or f"{left}-{right}" in vocabulary:
        return first
    is_compound = left + right not in vocabulary and left in vocabulary and right in vocabulary
    return first if is_compound else first[:-1]
