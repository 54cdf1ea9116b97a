"""Read what was added on top of a page: form fields, strike-outs and notes."""

import re
from dataclasses import dataclass, field
from typing import Any

import pymupdf
from pymupdf import mupdf

from rag_assets.pipeline.parsed.characters import one_line
from rag_assets.pipeline.parsed.options import TICKED, UNTICKED
from rag_assets.pipeline.reading.pdf.geometry import Box

_UNSEEN = pymupdf.PDF_ANNOT_IS_HIDDEN | pymupdf.PDF_ANNOT_IS_NO_VIEW
_TICKABLE = (pymupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.PDF_WIDGET_TYPE_RADIOBUTTON)
_FILLABLE = (pymupdf.PDF_WIDGET_TYPE_TEXT, pymupdf.PDF_WIDGET_TYPE_COMBOBOX, pymupdf.PDF_WIDGET_TYPE_LISTBOX)
_WITH_OWN_TEXT = (pymupdf.PDF_ANNOT_FREE_TEXT, pymupdf.PDF_ANNOT_STAMP)
_TYPED = (pymupdf.PDF_ANNOT_FREE_TEXT, pymupdf.PDF_ANNOT_CARET)


@dataclass(frozen=True)
class Note:
    """The text of an annotation or a form field. `is_typed` says that it is meant to be read where it stands."""

    text: str
    box: Box
    author: str = ""
    is_typed: bool = False

    @property
    def marked(self) -> str:
        """The text, with words in front that show it to be a note."""
        return f"Note by {self.author}: {self.text}" if self.author else f"Note: {self.text}"


@dataclass
class Markup:
    """A page's filled fields, its notes, and for each strike-out the boxes of its lines."""

    fields: list[Note] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    strikes: list[list[Box]] = field(default_factory=list)


def is_shown(pdf: Any, xref: int) -> bool:
    """Return whether a viewer shows the annotation or form field with this object number."""
    kind, flags = pdf.xref_get_key(xref, "F")
    return kind != "int" or not int(flags) & _UNSEEN


def take_markup(pdf_page: Any) -> Markup:
    """Return the page's markup. What of it shows text is hidden in memory, so that it is not read a second time."""
    markup, pdf, taken = Markup(), pdf_page.parent, []
    for widget in pdf_page.widgets():
        if is_shown(pdf, widget.xref) and widget.field_type != pymupdf.PDF_WIDGET_TYPE_SIGNATURE:
            taken.append(widget.xref)
            if text := field_text(widget, pdf):
                markup.fields.append(Note(text, Box(*widget.rect)))
    for annotation in (annotation for annotation in pdf_page.annots() if is_shown(pdf, annotation.xref)):
        kind = annotation.type[0]
        if text := annotation_text(annotation):
            markup.notes.append(Note(text, Box(*annotation.rect), one_line(annotation.info["title"]), kind in _TYPED))
        if kind == pymupdf.PDF_ANNOT_STRIKE_OUT:
            corners = annotation.vertices or []
            quads = [Box(*pymupdf.Quad(corners[i : i + 4]).rect) for i in range(0, len(corners) - 3, 4)]
            markup.strikes.append(quads or [Box(*annotation.rect)])
        elif kind in _WITH_OWN_TEXT:
            taken.append(annotation.xref)
    for xref in taken:
        pdf.xref_set_key(xref, "F", str(pymupdf.PDF_ANNOT_IS_HIDDEN))
    return markup


def annotation_text(annotation: Any) -> str:
    """Return what the annotation says. An attached file's description, and a strike-out's copy of its text, do not count."""
    kind, text = annotation.type[0], one_line(annotation.info["content"])
    if kind in (pymupdf.PDF_ANNOT_FILE_ATTACHMENT, pymupdf.PDF_ANNOT_STRIKE_OUT):
        struck = one_line(annotation.parent.get_textbox(annotation.rect))
        return "" if kind == pymupdf.PDF_ANNOT_FILE_ATTACHMENT or text in struck else text
    return text or (one_line(annotation.get_text()) if kind in _WITH_OWN_TEXT else "")


def field_text(widget: Any, pdf: Any) -> str:
    """Return a form field's value as it is shown: a box with or without its tick, the text, or the chosen option."""
    if widget.field_type in _TICKABLE:
        # The buttons of a radio group share one value, and each has a state of its own.
        kind, state = pdf.xref_get_key(widget.xref, "AS")
        state = state.lstrip("/") if kind == "name" else widget.field_value
        return UNTICKED if state in ("Off", "", None, False) else TICKED
    if widget.field_type not in _FILLABLE or widget.field_flags & pymupdf.PDF_TX_FIELD_IS_PASSWORD:
        return ""
    if "AFPercent_Format" in (widget.script_format or "") and re.fullmatch(r"-?\d*\.?\d+", widget.field_value or ""):
        return f"{float(widget.field_value) * 100:.10g}%"
    labels = dict(option for option in widget.choice_values or [] if not isinstance(option, str))
    return one_line(", ".join(str(labels.get(value, value)) for value in _values(widget, pdf)))


def _values(widget: Any, pdf: Any) -> list[str]:
    """Return the field's value, or all that are chosen in a list, which PyMuPDF does not give."""
    document = mupdf.pdf_specifics(pdf.this) if isinstance(pdf.this, mupdf.FzDocument) else pdf.this
    value = mupdf.pdf_dict_gets_inheritable(mupdf.pdf_load_object(document, widget.xref), "V")
    chosen = [mupdf.pdf_to_text_string(mupdf.pdf_array_get(value, i)) for i in range(mupdf.pdf_array_len(value))]
    return chosen or [widget.field_value or ""]
