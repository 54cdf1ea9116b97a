from datetime import date

import pytest

from rag_assets.pipeline.metadata.sheet import read_sheet
from rag_store.errors import UnreadableFile
from rag_store.files.encoding import decode
from rag_store.records import CaseFields

FILES = ["Réducteur.pdf", "pumps/b.docx"]
CLEAN = "file,case,client,date\nRéducteur.pdf,KX-1,Müller Mill,2021-03-14\npumps/b.docx,KX-2,,2021-04-05\n"
WANTED = {
    "Réducteur.pdf": CaseFields(case_id="KX-1", client_id="Müller Mill", incident_date=date(2021, 3, 14)),
    "pumps/b.docx": CaseFields(case_id="KX-2", incident_date=date(2021, 4, 5)),
}


def dated(first, second):
    return CLEAN.replace("2021-03-14", first).replace("2021-04-05", second)


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "a title": "Open cases, spring\n\n" + CLEAN,
    "a separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "other headers": CLEAN.replace("file,case,client,date", "File Name,CASE ID,Customer,Incident date,Notes"),
    "file names in capitals": CLEAN.replace("Réducteur.pdf", "RÉDUCTEUR.PDF").replace("pumps/b", "Pumps\\B"),
    "bare names": CLEAN.replace(".pdf", "").replace("pumps/", ""),
    "day first": dated("14/03/2021", "05/04/2021"),
    "month first": dated("3/14/21", "4/5/21"),
    "month names": dated("14-Mar-21", '"April 5, 2021"'),
    "times": dated("2021-03-14 00:00:00", "2021-04-05T08:30:00"),
    "serial numbers": dated("44269", "44291"),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_sheet_reads_the_same_however_it_was_saved(text, encoding):
    sheet = read_sheet(decode(text.encode(encoding)), FILES, None)
    assert (sheet.fields, sheet.problems) == (WANTED, [])


def test_an_ambiguous_date_is_named_and_the_rest_of_its_row_is_used():
    text = dated("2021-03-14", "05/04/2021")
    sheet = read_sheet(text, FILES, None)
    assert sheet.fields["pumps/b.docx"] == CaseFields(case_id="KX-2")
    assert sheet.problems == [
        "line 3: the date 05/04/2021 is ambiguous: 2021-04-05 or 2021-05-04; write it as YYYY-MM-DD, or set date_order"
    ]
    assert read_sheet(text, FILES, "day-first").fields == WANTED


def test_rows_that_cannot_be_used_are_named():
    sheet = read_sheet(CLEAN + "gone.pdf,KX-3\nb.docx,KX-9\n", FILES, None)
    assert list(sheet.fields) == ["Réducteur.pdf"]
    assert [problem.split(":")[0] for problem in sheet.problems] == ["line 4", "line 5"]


def test_a_sheet_without_a_header_is_refused():
    with pytest.raises(UnreadableFile, match="no header row"):
        read_sheet("a.pdf,KX-1\n", FILES, None)


def test_the_incident_date_column_beats_a_plain_date_column():
    sheet = read_sheet("file,Date of accident,Date\nb.docx,2021-04-05,2021-09-09\n", FILES, None)
    assert sheet.fields["pumps/b.docx"].incident_date == date(2021, 4, 5)


def test_an_unclosed_quote_is_refused():
    with pytest.raises(UnreadableFile, match="not closed"):
        read_sheet(CLEAN.replace("Müller", '"Müller'), FILES, None)


def test_rules_give_a_folders_files_their_client():
    text = "file,case,client\n*/,,{folder}\nbolt,,CL-2\nBolt\\old\\,FA-1,\n./,,Nobody\nempty/,,CL-3\n"
    sheet = read_sheet(text, ["Acme Ltd/a.pdf", "Bolt/b.pdf", "Bolt/old/c.pdf", "d.pdf"], None)
    given = {file: (fields.case_id, fields.client_id) for file, fields in sheet.rules.items()}
    assert (sheet.problems, sheet.fields) == ([], {})
    assert given == {
        "Acme Ltd/a.pdf": (None, "Acme Ltd"),
        "Bolt/b.pdf": (None, "CL-2"),
        "Bolt/old/c.pdf": ("FA-1", "CL-2"),
        "d.pdf": (None, "Nobody"),
    }
