import pymupdf
import pytest
from PIL import Image
from support.documents import FILLER, HEIGHT, NEW_PAGE, draw_lines, drawn_pdf, heading, write_pdf
from support.helpers import read

from rag_assets.pipeline.reading.pdf import document as pdf_document

LEFT = [
    "The pump was drained and its casing",
    "was lifted off with a chain block so",
    "that the rotor could be seen in place",
    "before anything was moved. The vanes",
]
RIGHT = [
    "were worn thin at their tips and two",
    "had lost a corner, which was later",
    "found lying in the discharge strainer",
    "under a layer of sand and scale.",
]


def test_columns_are_read_in_order_however_they_were_drawn(tmp_path):
    with drawn_pdf(tmp_path / "a.pdf") as canvas:
        draw_lines(canvas, 60, 60, ["Strip report on the number two sea water pump"], 16)
        for row, pair in enumerate(zip(LEFT, RIGHT, strict=True)):
            for x, line in zip((60, 310), pair, strict=True):
                draw_lines(canvas, x, 120 + 13 * row, [line])
        draw_lines(canvas, 60, 200, ["Actions"], 14)
        draw_lines(canvas, 60, 220, [FILLER[:76]])
    reading = read(tmp_path / "a.pdf")
    assert reading.prose.split("\n") == [
        "Strip report on the number two sea water pump",
        " ".join(LEFT + RIGHT),
        "Actions",
        FILLER[:76].strip(),
    ]
    assert reading.tables == []


def test_a_sentence_runs_on_past_footer_and_footnote_and_keeps_both_pages(tmp_path):
    with drawn_pdf(tmp_path / "a.pdf") as canvas:
        for number, lines in enumerate([LEFT, RIGHT], start=1):
            draw_lines(canvas, 60, 30, ["Metals Bench | Job KX-4410"], 8)
            draw_lines(canvas, 60, 200, lines)
            draw_lines(canvas, 60, 810, [f"Keep for ten years. Sheet {number}"], 8)
            if number == 1:
                draw_lines(canvas, 60, 700, ["1 The block was rated for two tonnes."], 7)
            canvas.showPage()
    reading = read(tmp_path / "a.pdf")
    [chunk] = reading.chunks
    assert chunk.text == " ".join(LEFT + RIGHT) + "\n1 The block was rated for two tonnes."
    assert [(span.page, chunk.text[span.start : span.end]) for span in chunk.spans[:2]] == [
        (1, " ".join(LEFT)),
        (2, " ".join(RIGHT)),
    ]
    assert reading.profile.stated.case_id == "KX-4410"
    assert reading.checks["coverage"].passed


def test_ligatures_and_line_end_hyphens_are_mended(tmp_path):
    lines = [
        "The ﬁlter on the high-speed side held ﬂakes, and the lubri-",
        "cant that reached the high-",
        "speed shaft and part KX-",
        "4410 was dark.",
    ]
    with drawn_pdf(tmp_path / "a.pdf") as canvas:
        draw_lines(canvas, 60, 200, lines)
    reading = read(tmp_path / "a.pdf")
    assert (
        reading.prose
        == "The filter on the high-speed side held flakes, and the lubricant that reached the high-speed shaft and part KX-4410 was dark."
    )
    assert reading.checks["coverage"].value == 1


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("It broke after 3.1 × 10<super>7</super> cycles.", "It broke after 3.1 × 10^7 cycles."),
        ("The hardness was 58<super>2</super> at the tip.", "The hardness was 58 [2] at the tip."),
        ("The area was 40 mm<super>2</super> in all.", "The area was 40 mm² in all."),
        ("It was the 3<super>rd</super> failure.", "It was the 3rd failure."),
        (
            'The pit was 30 <font name="Symbol">μ</font>m deep at 80 <font name="Symbol">°</font>C.',
            "The pit was 30 µm deep at 80 °C.",
        ),
    ],
)
def test_raised_text_and_symbols(tmp_path, markup, text):
    reading = read(write_pdf(tmp_path / "a.pdf", markup))
    assert reading.prose == text
    assert reading.checks["coverage"].passed


def test_headings_give_the_path_and_the_section_type(tmp_path):
    parts = [
        part
        for title in ("1 Summary", "2 Examination", "2.1 The shaft", "3 Conclusions")
        for part in (heading(title), *[FILLER] * 8)
    ]
    chunks = read(write_pdf(tmp_path / "a.pdf", *parts)).chunks
    assert [(chunk.heading_path, chunk.section_type) for chunk in chunks] == [
        (["1 Summary"], "Summary"),
        (["2 Examination"], "Analysis"),
        (["2 Examination", "2.1 The shaft"], "Analysis"),
        (["3 Conclusions"], "Conclusion"),
    ]


def test_contents_and_references_are_marked(tmp_path):
    entries = [f"{name} {'.' * 60} {page}" for page, name in enumerate(["Findings", "Tests", "References"], start=2)]
    references = [heading("References"), "[1] A handbook of gear wear, second edition, 1998."]
    reading = read(
        write_pdf(tmp_path / "a.pdf", heading("Contents"), *entries, NEW_PAGE, heading("Findings"), FILLER, *references)
    )
    assert [chunk.matter for chunk in reading.chunks] == ["contents", "body", "references"]
    assert reading.tables == []


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_figure_has_its_caption_mentions_box_and_crop(tmp_path, rotation):
    with drawn_pdf(tmp_path / "plain.pdf") as canvas:
        draw_lines(
            canvas,
            60,
            100,
            ["The crack began at the keyway (Fig. 3). It grew slowly for many weeks.", "Figure 30 is elsewhere."],
        )
        canvas.setFillColorRGB(1, 0, 0)
        canvas.circle(200, HEIGHT - 250, 80, fill=True)
        canvas.setFillColorRGB(0, 0, 0)
        draw_lines(canvas, 180, 200, ["Origin"], 8)
        draw_lines(canvas, 120, 350, ["FIGURE 3: Fracture face"])
    with pymupdf.open(tmp_path / "plain.pdf") as pdf:
        pdf[0].set_rotation(rotation)
        pdf.save(tmp_path / "a.pdf")
        box = pymupdf.Rect(120, 170, 280, 330) * pdf[0].rotation_matrix
    reading = read(tmp_path / "a.pdf")
    [figure] = reading.figures
    assert (figure.label, figure.caption, figure.page) == ("FIGURE 3", "FIGURE 3: Fracture face", 1)
    assert figure.mentions == ["The crack began at the keyway (Fig. 3)."]
    assert figure.box == pytest.approx(list(box), abs=2)
    with Image.open(reading.files.workspace.home / figure.png) as crop:
        assert crop.getpixel((crop.width // 2, crop.height * 3 // 4)) == (255, 0, 0)
    assert [chunk.text for chunk in reading.chunks if chunk.figure_id == figure.figure_id] == [
        "FIGURE 3: Fracture face\nOrigin"
    ]


def test_a_file_with_only_an_owner_password_is_read(tmp_path):
    with pymupdf.open(write_pdf(tmp_path / "plain.pdf", FILLER)) as pdf:
        pdf.save(tmp_path / "a.PDF", encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="secret", permissions=0)
    assert read(tmp_path / "a.PDF").prose == FILLER


def test_a_page_that_cannot_be_read_costs_that_page(tmp_path, monkeypatch):
    def failing(source, readings, real=pdf_document.read_page):
        if source.number == 1:
            raise RuntimeError("bad content stream")
        return real(source, readings)

    monkeypatch.setattr(pdf_document, "read_page", failing)
    reading = read(write_pdf(tmp_path / "a.pdf", "The first.", NEW_PAGE, "The second.", NEW_PAGE, "The third."))
    assert reading.prose == "The first.\nThe third."
    check = reading.checks["page_text"]
    assert (check.passed, check.blocking, check.pages) == (False, False, [2])
    assert "bad content stream" in check.detail
