"""Restate a line of a form as its question and the options that are ticked."""

import re

TICKED, UNTICKED = "☒", "☐"
TICKS, BLANKS = "☒☑⊠⌧🗹🗷", "☐□◻❑❏"
BOX = re.compile(rf"((?<!\()[{TICKS}{BLANKS}](?!\)))")  # one in brackets is a chart's symbol
MAX_UNTICKED_WORDS = 8
_MARK = re.compile(rf"[{BLANKS}] ?[✓✔✗✘]|(?<!\S)(?:[■▣✓✔✗✘]|(?<![{BLANKS}] )X(?= [A-Z]))")
_YES_NO = re.compile(
    rf"(?i:{BOX.pattern} *yes\W*{BOX.pattern} *no(?:\W*{BOX.pattern} *n/a)?|yes *{BOX.pattern}\W*no *{BOX.pattern}"
    rf"(?:\W*n/a *{BOX.pattern})?) +(?=[^\s{TICKS}{BLANKS}]+(?: [^\s{TICKS}{BLANKS}]|$| [{TICKS}{BLANKS}] *[Yy]es))"
)


def is_ticked(box: str) -> bool:
    return box in TICKS


def restate(text: str) -> str:
    """Return the text without its unticked options, and without the questions that have no tick.

    "Action: ☐ Repair ☒ Scrap" becomes "Action: Scrap". Words that could belong to either of two boxes stay as printed.
    """
    if not BOX.search(text):
        return text
    questions = _questions(text)
    answers = [_answer(question) for question in questions]
    if answers == questions:
        return text
    answers = list(filter(None, answers))
    return " ".join([*(answer if answer[-1] in ".:?" else f"{answer}." for answer in answers[:-1]), *answers[-1:]])


def with_marks_as_ticks(text: str) -> str:
    """Return the text with a tick for each check mark, black square or X that stands in for one among empty boxes."""
    boxes = BOX.findall(text)
    return _MARK.sub(TICKED, text) if boxes and not any(map(is_ticked, boxes)) else text


def _questions(text: str) -> list[str]:
    """Return the text cut before each further label, since several lines of a form may have been read as one."""
    # A label begins at the last capital before its colon, and an option stands between it and the box before.
    label = r"[A-Z](?:[^A-Z:?]|(?<! )[A-Z])*[:?]"
    cuts = {match.end() for match in _YES_NO.finditer(text)} | _repeat_cuts(text)
    for match in re.finditer(rf"(?<= ){label}", text):
        boxes = list(BOX.finditer(text, 0, match.start()))
        if (
            boxes
            and not BOX.search(match[0])
            and not any(boxes[-1].end() <= cut <= match.start() for cut in cuts)
            and (text[boxes[-1].end() : match.start()].strip() or BOX.search(text[-3:]))
        ):
            cuts.add(match.start())
    edges = sorted(cuts)
    return [text[start:end].strip() for start, end in zip([0, *edges], [*edges, len(text)], strict=True)]


def _repeat_cuts(text: str) -> set[int]:
    """Return where each further question begins, if several offer the same options one after the other."""
    options = [part.strip() for part in BOX.split(text)[2::2]]
    if len(options) < 4 or not options[-1] or options[0] not in options[2:]:
        return set()
    return {match.end() for match in re.finditer(rf"{BOX.pattern} *{re.escape(options[-1])} +(?=\w)", text)}


def _answer(text: str) -> str:
    """Return one question with its ticked options and the text after them, or the text itself if it is no clear one."""
    parts = BOX.split(text)
    ticks, texts = list(map(is_ticked, parts[1::2])), [part.strip(" ,;/") for part in parts[::2]]
    if not ticks or _is_prose(texts, ticks) or not (layout := _layout(texts, ticks)):
        return text
    label, options, rest = layout
    chosen = ", ".join(option for option, tick in zip(options, ticks, strict=True) if option and tick)
    if chosen:
        label = f"{label}{'' if label[-1] in ':?.' else ':'} {chosen}" if label else chosen
    elif not label.endswith(".") and not re.search(r"\d.*[^:?]$", label):  # a sentence or a value is more than a label
        label = ""
    return f"{label.rstrip('.')}. {rest}" if label and rest else label or rest


def _is_prose(texts: list[str], ticks: list[bool]) -> bool:
    """Return whether the boxes are symbols in a sentence, such as the sign for a square bar."""
    follows_words = bool(texts[0]) and texts[0][-1] not in ":?"
    runs_on = texts[1][:1].islower() or (texts[1][:1].isdigit() and texts[-1].endswith("."))
    is_long = any(len(text.split()) > MAX_UNTICKED_WORDS for text in texts[1:-1])
    return follows_words and (runs_on or is_long) and (len(ticks) == 1 or not any(ticks))


def _layout(texts: list[str], ticks: list[bool]) -> tuple[str, list[str], str] | None:
    """Return the label, each box's option and what follows them, or None if a box could go with either neighbour."""
    label, mark, first = next((cut for cut in map(texts[0].rpartition, ":?") if cut[1]), ("", "", texts[0]))
    label, first, last = label + mark, first.strip(), texts[-1]
    if not last.strip(".") or (
        first and len(ticks) > 1 and re.fullmatch(r"\(.*\)", last)
    ):  # each box follows its option
        if not mark and len(ticks) > 1 and (cut := re.fullmatch(r"(.+) ([A-Z][^A-Z]*)", first)):
            label, first = cut.groups()
        return label, [first or "yes", *texts[1:-1]], ""
    if mark and first and len(ticks) > 1 and not re.fullmatch(r"\(.*\)", first):
        return None
    option, rest = (last, "") if ticks[-1] else _option_and_rest(last, texts[1:-1])
    return texts[0], [*texts[1:-1], option], rest


def _option_and_rest(text: str, others: list[str]) -> tuple[str, str]:
    """Return the last option, which no box ends, and the text after it. It is about as long as the others."""
    option, rest = [*re.split(r"(?<=\w\w)\. +(?=[A-Z])", text, maxsplit=1), ""][:2]
    longest, words = max((len(other.split()) for other in others), default=0), option.split()
    has_digits = [any(map(str.isdigit, part)) for part in (" ".join(words[longest + 1 :]), " ".join(others))]
    if others and (len(words) > longest + MAX_UNTICKED_WORDS or has_digits == [True, False]):
        return " ".join(words[:longest]), text.split(None, longest)[-1]
    return option, rest
