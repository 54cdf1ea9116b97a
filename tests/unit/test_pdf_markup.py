import pymupdf
import pytest
from support.archive import add_field, lines_of, page_with, parse, saved_pdf, tables_of
from support.documents import FILLER, HEIGHT, draw_lines, drawn_pdf, table, write_pdf
from support.helpers import read

from rag_store.language.quotes import is_on_page
from rag_store.records import SourcePage

WRAPPED = [
    "The log of the winch shows that, on the day of the accident, the drum",
    "had made 48,200 turns since the rope was changed, and that the brake",
    "had been adjusted twice in that time by the same fitter, who noted",
    "nothing unusual about the lining or about the state of the springs.",
    "The drum was then taken off its shaft and sent to the laboratory.",
]


def assert_quotable(path, sentence):
    reading = read(path)
    assert sentence in reading.prose
    assert is_on_page(sentence, reading.files.read(SourcePage)[0].text)
    assert reading.checks["coverage"].passed, reading.checks["coverage"].detail


@pytest.mark.parametrize("turn", [0, 90])
def test_fields_give_their_values_and_only_the_ticked_option(tmp_path, turn):
    pdf, page = page_with("Seal type", "Leak path:", "Reuse:")
    add_field(page, "COMBOBOX", (200, 88, 330, 104), "L", choice_values=[["L", "Labyrinth"], ["V", "V-ring"]])
    for y, ticks in ((130, (False, True)), (160, (False, False))):
        for x, option, is_ticked in zip((200, 300), ("Gland", "Drain plug"), ticks, strict=True):
            add_field(page, "CHECKBOX", (x, y - 10, x + 12, y + 2), is_ticked)
            page.insert_text((x + 16, y), option, fontsize=10)
    page.set_rotation(turn)
    assert lines_of(saved_pdf(pdf, tmp_path)) == ["Seal type: Labyrinth", "Leak path: Drain plug"]
    assert_quotable(tmp_path / "a.pdf", "Leak path: Drain plug")


def test_fields_side_by_side_take_the_labels_above_them(tmp_path):
    pdf, page = page_with("Grease")
    page.insert_text((300, 100), "Cage", fontsize=10)
    add_field(page, "TEXT", (72, 104, 250, 120), "Polyurea")
    add_field(page, "TEXT", (300, 104, 480, 120), "Pressed steel")
    assert lines_of(saved_pdf(pdf, tmp_path)) == ["Grease: Polyurea", "Cage: Pressed steel"]


def test_a_typed_correction_replaces_what_is_struck_out_and_a_remark_stays_a_note(tmp_path):
    pdf, page = page_with("The preload was 4.5 kN at assembly.", "The shim was bent and brittle.")
    [old] = page.search_for("4.5 kN")
    page.add_strikeout_annot(old)
    page.add_freetext_annot((old.x0, old.y0 - 13, old.x0 + 60, old.y0), "5.4 kN", fontsize=9)
    page.add_strikeout_annot(page.search_for("and brittle")[0])
    page.add_text_annot((400, 125), "Measured again: 0.3 mm thick.").set_info(title="Workshop")
    assert_quotable(saved_pdf(pdf, tmp_path), "The preload was 5.4 kN at assembly.")
    assert lines_of(tmp_path / "a.pdf")[1:] == [
        "The shim was bent .",
        "Note by Workshop: Measured again: 0.3 mm thick.",
    ]


def test_a_drawn_line_strikes_text_out_and_an_underline_does_not(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", "The torque was <strike>310</strike> 360 Nm on <u>every</u> bolt.")
    assert lines_of(path) == ["The torque was 360 Nm on every bolt."]


def test_a_watermark_stays_out_of_cells_and_sentences(tmp_path):
    rows = [["Pad", "Wear (mm)", "Crown (µm)"], *([f"Pad {n}", f"0.{n}1", f"{n}2"] for n in range(1, 9))]
    with pymupdf.open(write_pdf(tmp_path / "plain.pdf", FILLER, table(rows))) as pdf:
        place = pymupdf.Point(220, 280)
        pdf[0].insert_text(place, "COPY 2", fontsize=50, color=(0.8, 0.8, 0.8), morph=(place, pymupdf.Matrix(40)))
        path = saved_pdf(pdf, tmp_path)
    assert (lines_of(path), tables_of(path)) == ([FILLER], [rows])
    assert read(path).checks["coverage"].passed


@pytest.mark.parametrize("x", [40, 520])
def test_line_numbers_stay_out_of_sentences(tmp_path, x):
    with drawn_pdf(tmp_path / "a.pdf") as canvas:
        draw_lines(canvas, 72, 200, WRAPPED)
        draw_lines(canvas, x, 200, map(str, range(8, 13)))
    assert " ".join(lines_of(tmp_path / "a.pdf")) == " ".join(WRAPPED)


def test_the_numbers_of_a_list_are_no_line_numbers(tmp_path):
    with drawn_pdf(tmp_path / "a.pdf") as canvas:
        draw_lines(
            canvas, 72, 200, [f"Renew the {part} before the next start." for part in ("rope", "pin", "key", "nut")]
        )
        draw_lines(canvas, 50, 200, "1234")
    assert "3 Renew the key" in " ".join(lines_of(tmp_path / "a.pdf"))


@pytest.mark.parametrize("spacing", [2.5, 6])
def test_letter_spaced_words_are_closed_up(tmp_path, spacing):
    with drawn_pdf(tmp_path / "a.pdf") as canvas:
        canvas.drawString(72, 700, "Coating: hard chrome of 25 microns", charSpace=spacing)
        canvas.drawString(72, 650, "The panels a b c d show x = a + b.")
    assert lines_of(tmp_path / "a.pdf") == ["Coating: hard chrome of 25 microns", "The panels a b c d show x = a + b."]


def test_fractions_are_written_on_the_line(tmp_path):
    with drawn_pdf(tmp_path / "a.pdf") as canvas:
        draw_lines(canvas, 72, 100, ["The pin measured 2"])
        draw_lines(canvas, 175, 95.5, ["7"], size=6)
        draw_lines(canvas, 173, 103, ["32"], size=6)
        canvas.line(172.5, HEIGHT - 97, 181, HEIGHT - 97)
        draw_lines(canvas, 184, 100, ["inch across."])
    assert_quotable(tmp_path / "a.pdf", "The pin measured 2 7/32 inch across.")
    path = write_pdf(tmp_path / "b.pdf", "It was 10<super>3</super>/<sub>4</sub> in long and 1½ in wide.")
    assert_quotable(path, "It was 10 3/4 in long and 1 1/2 in wide.")


def test_a_dingbat_is_a_bullet(tmp_path):
    pdf, page = page_with()
    page.insert_text((72, 100), "l", fontname="zadb", fontsize=8)
    page.insert_text((86, 100), "The rope was dry.", fontsize=10)
    assert lines_of(saved_pdf(pdf, tmp_path))[0] in ("• The rope was dry.", "● The rope was dry.")


def ruled_pdf(folder, rows, edges):
    pdf, page = page_with(FILLER[:80])
    for r, row in enumerate(rows):
        for text, left, right in zip(row, edges, edges[1:], strict=False):
            page.insert_text((left + 7, 150 + 13 * r), text, fontsize=10)
            page.draw_rect((left, 140 + 13 * r, right, 153 + 13 * r), width=0.5)
    return saved_pdf(pdf, folder)


def test_a_tables_narrow_first_column_is_neither_line_numbers_nor_fractions(tmp_path):
    rows = [["#", "Seen"], *([str(number), line] for number, line in enumerate(WRAPPED, start=1))]
    assert tables_of(ruled_pdf(tmp_path, rows, (72, 92, 500))) == [rows]


@pytest.mark.parametrize("mark", ["lines", "letter"])
def test_drawn_boxes_are_read_by_their_marks(tmp_path, mark):
    pdf, page = page_with("Leak path:")
    for x, option in ((160, "Gland"), (260, "Drain plug")):
        page.draw_rect((x, 91, x + 10, 101))
        page.insert_text((x + 14, 100), option, fontsize=10)
    if mark == "lines":
        page.draw_line((260, 91), (270, 101))
    else:
        page.insert_text((262, 99), "X", fontsize=9)
    assert_quotable(saved_pdf(pdf, tmp_path), "Leak path: Drain plug")


@pytest.mark.parametrize("mark", ["field", "note"])
def test_a_mark_over_a_printed_box_ticks_it(tmp_path, mark):
    pdf, page = page_with()
    page.insert_htmlbox((72, 90, 400, 120), "Leak path: ☐ Gland ☐ Drain plug")
    box = page.search_for("☐")[1]
    if mark == "field":
        add_field(page, "CHECKBOX", tuple(map(round, box)), True)
    else:
        page.add_freetext_annot(box, "X")
    assert_quotable(saved_pdf(pdf, tmp_path), "Leak path: Drain plug")


def test_a_list_gives_all_its_choices_and_a_percent_field_its_sign(tmp_path):
    pdf, page = page_with("Modes:", "Water:")
    add_field(page, "LISTBOX", (200, 88, 330, 104), "Wear", choice_values=["Wear", "Rust", "Creep"])
    add_field(page, "TEXT", (200, 118, 330, 134), "0.05")
    modes, water = (widget.xref for widget in page.widgets())
    pdf.xref_set_key(modes, "V", "[(Wear)(Creep)]")
    pdf.xref_set_key(water, "AA", "<</F<</S/JavaScript/JS(AFPercent_Format\\(0,0\\);)>>>>")
    assert lines_of(saved_pdf(pdf, tmp_path)) == ["Modes: Wear, Creep", "Water: 5%"]


def test_a_pin_that_only_links_to_a_file_is_named(tmp_path):
    pdf, page = page_with(FILLER[:80])
    pdf.xref_set_key(page.add_file_annot((300, 200), b"x", "b.txt").xref, "FS", "<</Type/Filespec/F(b.txt)>>")
    assert "b.txt" in read(saved_pdf(pdf, tmp_path)).checks["coverage"].detail


def test_slanted_white_headers_are_no_watermark(tmp_path):
    pdf, page = page_with(FILLER[:80])
    page.draw_rect((72, 130, 400, 190), fill=(0, 0, 0.4))
    page.insert_text(at := pymupdf.Point(90, 185), "Hardness", color=(1, 1, 1), morph=(at, pymupdf.Matrix(45)))
    assert parse(saved_pdf(pdf, tmp_path)).source[0].set_aside == []
