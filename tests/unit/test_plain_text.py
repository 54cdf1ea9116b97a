import pytest
from support.helpers import read

NOTE = """Hot snub pulley

Case: KX-3001
Date of failure: 14 March 2021

Findings

The housing reached 104 °C, and the fitter’s largest flake was 310 µm long. It lay
in the sump of the réducteur.
"""


def read_bytes(tmp_path, data, name="a.txt"):
    (tmp_path / name).write_bytes(data)
    return read(tmp_path / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n\n", "  \n"])
def test_a_note_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    reading = read_bytes(tmp_path, NOTE.replace("\n", line_end).encode(encoding))
    assert reading.prose.split("\n") == [
        "Hot snub pulley",
        "Case: KX-3001",
        "Date of failure: 14 March 2021",
        "Findings",
        "The housing reached 104 °C, and the fitter’s largest flake was 310 µm long. It lay in the sump of the réducteur.",
    ]
    assert (reading.chunks[0].locator, str(reading.profile.stated.incident_date)) == ("Findings", "2021-03-14")


def test_text_without_headings_is_located_by_line(tmp_path):
    [chunk] = read_bytes(tmp_path, b"The belt slipped.\n\nThe drum was worn.\n").chunks
    assert [span.locator for span in chunk.spans] == ["line 1", "line 3"]


@pytest.mark.parametrize("separator", ["\t", "    ", " | "])
def test_lines_in_columns_are_a_table(tmp_path, separator):
    rows = [["Roll", "Gap (mm)"], ["Top", "1.5"], ["Back roll", "2.5"]]
    assert read_bytes(tmp_path, "\n".join(map(separator.join, rows)).encode()).rows() == rows


def test_empty_cells_keep_their_places_and_a_list_is_no_table(tmp_path):
    reading = read_bytes(
        tmp_path, b"\tNew\tWorn\nTop\t1.5\t\nBack\t\t2.5\nActions\n1.\tDrain it.\n2.\tOpen it.\n3.\tClean it.\n"
    )
    assert (len(reading.tables), reading.rows()) == (1, [["", "New", "Worn"], ["Top", "1.5", ""], ["Back", "", "2.5"]])


def test_markdown_loses_its_markup_and_nothing_else(tmp_path):
    text = "# Pump\n\n## Findings\n\nThe **seal** [leaked](notes.html).\n\n1. Drain it.\n2. Renew it.\n"
    reading = read_bytes(tmp_path, text.encode(), "a.MD")
    assert reading.prose == "Pump\nFindings\nThe seal leaked.\nDrain it.\nRenew it."
    assert reading.chunks[0].heading_path == ["Pump", "Findings"]
    assert reading.checks["coverage"].value == 1
