import io
import zipfile

import docx
import pytest
from support.archive import (
    RUNOUT,
    deck,
    legacy_field,
    lines_of,
    parse,
    rewritten,
    run,
    tables_of,
    word_with,
    workbook_bytes,
)
from support.documents import FILLER

from rag_assets.pipeline.reading.word.numbering import written_number

HTML = (
    "<h2>Oil</h2><p>It held 3×10<sup>4</sup> particles <del>or so</del>per litre.</p><script>no()</script>"
    "<table><tr><th rowspan=2>Tank<th colspan=2>Water<tr><th>Top<th>Base<tr><td>Main<td>40<td>900</table>"
)


def test_legacy_fields_give_their_values(tmp_path):
    box, ticked = (
        legacy_field("<w:checkBox/>"),
        legacy_field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'),
    )
    choice = legacy_field(
        '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Loose"/><w:listEntry w:val="Tight"/></w:ddList>'
    )
    body = f"<w:p>{run('Side: ')}{box}{run('Drive')}{ticked}{run('Free')}</w:p><w:p>{run('Fit: ')}{choice}</w:p>"
    assert lines_of(word_with(tmp_path, body))[1:] == ["Side: Free", "Fit: Tight"]


def test_a_control_gives_its_state_and_never_its_prompt(tmp_path):
    def control(properties, text):
        return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{run(text)}</w:sdtContent></w:sdt>"

    ticked = control('<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>', "R")
    body = f"<w:p>{run('Test: ')}{ticked}{run('Passed')}</w:p><w:p>{control('<w:showingPlcHdr/>', 'Choose an item.')}</w:p>"
    assert lines_of(word_with(tmp_path, body))[1:] == ["Test: Passed"]


def test_lists_are_numbered_by_level_and_start_again_where_they_say(tmp_path):
    def level(depth, form, pattern):
        return f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{pattern}"/></w:lvl>'

    def item(list_id, depth):
        return f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr></w:pPr>{run("Do.")}</w:p>'

    definitions = (
        f'<w:abstractNum w:abstractNumId="90">{level(0, "decimal", "R%1")}{level(1, "lowerLetter", "%1(%2)")}</w:abstractNum>'
        '<w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num><w:num w:numId="91"><w:abstractNumId w:val="90"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num></w:numbering>'
    )
    path = word_with(
        tmp_path, "".join(item(*place) for place in [(90, 0), (90, 1), (90, 1), (90, 0), (90, 1), (91, 0), (91, 0)])
    )
    rewritten(path, lambda name, data: data.replace(b"</w:numbering>", definitions.encode()))
    assert [line.split()[0] for line in lines_of(path)[1:]] == ["R1", "1(a)", "1(b)", "R2", "2(a)", "R7", "R8"]


@pytest.mark.parametrize(
    ("number", "form", "text"), [(14, "upperRoman", "XIV"), (28, "lowerLetter", "bb"), (3, "decimalZero", "03")]
)
def test_number_formats(number, form, text):
    assert written_number(number, form) == text


def test_a_comment_is_marked_as_one(tmp_path):
    document = docx.Document()
    document.add_comment(document.add_paragraph(FILLER).runs, "Two labels were swapped.", author="Checker")
    document.save(tmp_path / "a.docx")
    assert lines_of(tmp_path / "a.docx") == [FILLER, "Comment by Checker: Two labels were swapped."]


@pytest.mark.parametrize("name", ["piece.html", "piece.mht"])
def test_merged_html_is_read_in_its_place(tmp_path, name):
    head = "MIME-Version: 1.0\nContent-Type: text/html\n\n" if name.endswith("mht") else ""
    path = word_with(
        tmp_path,
        f'<w:altChunk r:id="{{piece}}"/><w:p>{run("End.")}</w:p>',
        piece=(name, "aFChunk", (head + HTML).encode()),
    )
    assert lines_of(path)[1:] == ["Oil", "It held 3×10^4 particles per litre.", "End."]
    assert tables_of(path) == [[["Tank", "Water"], ["Top", "Base"], ["Main", "40", "900"]]]


def test_a_merged_word_file_is_read(tmp_path):
    inner = word_with(tmp_path, f"<w:p>{run('Inside.')}</w:p>").read_bytes()
    assert (
        lines_of(word_with(tmp_path, '<w:altChunk r:id="{piece}"/>', piece=("piece.docx", "aFChunk", inner)))[-1]
        == "Inside."
    )


def test_an_embedded_workbook_is_a_table_and_a_damaged_one_an_attachment(tmp_path):
    body = '<w:p><w:r><w:object><o:OLEObject r:id="{book}"/></w:object></w:r></w:p>'
    assert tables_of(word_with(tmp_path, body, book=("book.xlsx", "package", workbook_bytes()))) == [RUNOUT]
    parsed = parse(word_with(tmp_path, body, book=("book.xlsx", "package", workbook_bytes()[:900])))
    assert [file.name for file in parsed.attachments] == ["book.xlsx"]


def test_a_chart_is_a_table_under_its_caption(tmp_path):
    with zipfile.ZipFile(io.BytesIO(deck(tmp_path / "a.pptx").read_bytes())) as archive:
        chart = archive.read(next(name for name in archive.namelist() if name.startswith("ppt/charts/chart")))
    body = f'<w:p><w:r><w:drawing><c:chart r:id="{{chart}}"/></w:drawing></w:r></w:p><w:p>{run("Figure 2. Seal leakage")}</w:p>'
    path = word_with(tmp_path, body, chart=("chart.xml", "chart", chart))
    assert tables_of(path) == [
        [["Leakage (l/h) / Port", "Leakage (l/h) / Starboard"], ["Spring", "2.0"], ["Autumn", "3.5", "8.25"]]
    ]
    assert parse(path).blocks[-1].caption == "Figure 2. Seal leakage"


def test_strict_files_and_dangling_links_open(tmp_path):
    def strict(name, data):
        for family in (b"wordprocessingml/2006/main", b"officeDocument/2006/relationships"):
            data = data.replace(
                b"schemas.openxmlformats.org/" + family, b"purl.oclc.org/ooxml/" + family.replace(b"/2006", b"")
            )
        return data

    assert lines_of(rewritten(word_with(tmp_path, ""), strict)) == [FILLER]
    dangling = b'<Relationship Id="lost" Type="x/image" Target="../NULL"/></Relationships>'
    assert lines_of(
        rewritten(word_with(tmp_path, ""), lambda name, data: data.replace(b"</Relationships>", dangling))
    ) == [FILLER]


def test_text_that_its_style_strikes_out_is_left_out(tmp_path):
    document = docx.Document()
    document.styles.add_style("Withdrawn", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.strike = True
    paragraph = document.add_paragraph("The cause was ")
    paragraph.add_run("overload ", style="Withdrawn")
    paragraph.add_run("fatigue.")
    document.save(tmp_path / "a.docx")
    assert lines_of(tmp_path / "a.docx") == ["The cause was fatigue."]
