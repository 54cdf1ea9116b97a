import pptx
import pytest
from lxml import etree
from PIL import Image
from support.archive import RUNOUT, deck, eml_bytes, lines_of, parse, tables_of, write_msg
from support.helpers import read

from rag_store.errors import UnreadableFile


def test_slides_are_pages_with_their_tables_charts_and_notes(tmp_path):
    reading = read(deck(tmp_path / "a.pptx"))
    assert (reading.profile.pages, reading.profile.stated.case_id) == (2, "KX-4410")
    assert reading.rows() == RUNOUT
    assert (reading.cell("8.25").page, reading.tables[1].locator) == (2, "Slide 2: Trend")
    assert "Speaker's notes: The engine stood for 11 weeks." in reading.prose
    assert all(reading.checks[name].passed for name in ("coverage", "page_text", "anchors"))


def test_an_email_is_read_once_from_its_html(tmp_path):
    html = "<p>The pin µ was worn.</p><table><tr><td>Pin<td>3 mm<tr><td>Key<td>4 mm</table>"
    (tmp_path / "a.eml").write_bytes(eml_bytes("Case KX-4410 – pin", "The pin was worn.", {"b.txt": b"Key."}, html))
    assert lines_of(tmp_path / "a.eml") == [
        "Case KX-4410 – pin",
        "From: lab@example.org",
        "Sent: 2024-03-05 10:15",
        "The pin µ was worn.",
    ]
    assert tables_of(tmp_path / "a.eml") == [[["Pin", "3 mm"], ["Key", "4 mm"]]]
    profile = read(tmp_path / "a.eml").profile
    assert (profile.stated.case_id, profile.stated.incident_date) == ("KX-4410", None)


def test_a_space_after_an_attachments_encoding_is_ignored(tmp_path):
    (tmp_path / "a.eml").write_bytes(eml_bytes("Pin", "See it.", {"b.txt": b"Key."}).replace(b"base64", b"base64 "))
    assert [file.data for file in parse(tmp_path / "a.eml").attachments] == [b"Key."]


def test_an_outlook_file_gives_its_text_and_attachment(tmp_path):
    parsed = parse(write_msg(tmp_path / "a.msg", "Pin", "The pin was worn by 40 µm.", "b.txt", b"Key."))
    assert [block.text for block in parsed.blocks] == ["Pin", "The pin was worn by 40 µm."]
    assert [(file.name, file.data) for file in parsed.attachments] == [("b.txt", b"Key.")]


def test_attachments_get_safe_names_and_those_left_out_are_named(tmp_path):
    attachments = {"../../b.txt": b"One.", "c/b.txt": b"Two.", "model.step": b"x", "d.txt": b"Three."}
    (tmp_path / "a.eml").write_bytes(eml_bytes("Pin", "See these.", attachments))
    reading = read(tmp_path / "a.eml", max_attachments=3)
    stored = {
        attachment.name: reading.files.attachment(attachment).read_bytes() for attachment in reading.profile.attachments
    }
    assert stored == {"b.txt": b"One.", "b (2).txt": b"Two."}
    assert (
        "“model.step”" in reading.checks["coverage"].detail and "max_attachments" in reading.checks["coverage"].detail
    )


@pytest.mark.parametrize("name", ["a.pptx", "a.msg", "a.png"])
def test_a_cut_off_file_is_refused_with_its_cause(tmp_path, name):
    deck(tmp_path / "a.pptx")
    write_msg(tmp_path / "a.msg", "Pin", "Worn.", "b.txt", b"Key.")
    Image.effect_noise((200, 200), 50).save(tmp_path / "a.png")
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:1200])
    with pytest.raises(UnreadableFile, match="damaged"):
        parse(tmp_path / name)


def test_a_picture_of_too_many_pixels_is_refused(tmp_path):
    Image.new("1", (2000, 1000)).save(tmp_path / "a.png")
    with pytest.raises(UnreadableFile, match=r"2\.0 megapixels.*max_megapixels"):
        parse(tmp_path / "a.png", max_megapixels=1)


def test_a_slides_powers_strikes_and_two_form_shapes_are_read(tmp_path):
    presentation = pptx.Presentation()
    box = presentation.slides.add_slide(presentation.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9)
    for text, style in [
        ("It ran ", {}),
        ("9 or ", {"strike": "sngStrike"}),
        ("2 x 10", {}),
        ("6", {"baseline": "30000"}),
    ]:
        run = box.text_frame.paragraphs[0].add_run()
        run.text = text
        run._r.get_or_add_rPr().attrib.update(style)
    namespace = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
    wrapper = etree.SubElement(box.element.getparent(), f"{namespace}AlternateContent")
    etree.SubElement(wrapper, f"{namespace}Choice").append(box.element)
    presentation.save(tmp_path / "a.pptx")
    assert lines_of(tmp_path / "a.pptx") == ["Slide 1", "It ran 2 x 10^6"]


@pytest.mark.parametrize(
    ("kind", "body", "line"),
    [
        ("plain; charset=iso-8859-1", "–5 µm", "–5 µm"),
        ("plain", ">5 mm deep", ">5 mm deep"),
        ("plain", ">\n> 5 mm deep.", "5 mm deep."),
        ("html", '25 <span style="font-family: Symbol">m</span>m', "25 µm"),
    ],
)
def test_an_emails_values_stay_as_they_were_meant(tmp_path, kind, body, line):
    (tmp_path / "a.eml").write_bytes(f"Cc: a@\nSubject: Pin\nContent-Type: text/{kind}\n\n{body}\n".encode("cp1252"))
    assert lines_of(tmp_path / "a.eml") == ["Pin", "Cc: a@", line]
