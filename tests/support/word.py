"""Steps that the tests of Word files share."""

from support.helpers import read


def saved(document, tmp_path):
    document.save(tmp_path / "a.docx")
    reading = read(tmp_path / "a.docx")
    assert reading.checks["coverage"].value == 1
    return reading


def fill(table, rows):
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            if text:
                table.cell(r, c).text = text
    return table
