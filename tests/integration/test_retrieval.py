from datetime import date

import pytest
from support.batches import direct_batches
from support.documents import write_note

from rag_assets.ingest.batch import ingest
from rag_query import Filters, Library
from rag_store.errors import UsageError

pytestmark = pytest.mark.slow

BEARING, GEAR, NOTE = "bearing-fluting-BF-2211.pdf", "gear-wear-GW-2304.pdf", "lab-note-GW-2304.docx"


@pytest.mark.parametrize(
    ("filters", "files"),
    [
        (Filters(doc="LAB-NOTE-gw-2304"), {NOTE}),
        (Filters(case="gw 2304"), {GEAR, NOTE}),
        (Filters(client="cl-017"), {GEAR, NOTE}),
        (Filters(date_from=date(2023, 1, 1)), {GEAR, NOTE}),
        (Filters(date_to=date(2022, 11, 8)), {BEARING}),
        (Filters(case="BF-2211", client="CL-017"), set()),
    ],
)
def test_filters_apply_before_the_cut(demo, filters, files):
    assert {
        context.file for context in demo.search("shaft voltage, fluting and the breather cap", filters, 20)
    } == files


def test_a_section_filter(demo):
    assert {context.section_type for context in demo.search("water in the oil", Filters(section="Table"))} == {"Table"}


def test_an_unknown_name_in_a_filter_is_an_error_with_the_nearest(demo):
    with pytest.raises(UsageError, match="Nearest: GW-2304"):
        demo.search("wear", Filters(case="GW-2305"))


@pytest.fixture(scope="module")
def register(tmp_path_factory):
    folder = tmp_path_factory.mktemp("register")
    padding = " The part was cleaned, tagged and put on the shelf for later study." * 7
    records = [
        f"Part BRG-{6200 + n}\n\nIt had run for {300 + 7 * n} hours with a gap of {10 + n}.5 mm.{padding}"
        for n in range(40)
    ]
    write_note(folder / "in" / "register.txt", "KX-2001", *records)
    for case, weeks in [("KX-2002", 31), ("KX-2003", 58)]:
        write_note(folder / "in" / f"{case}.txt", case, f"The seal was changed after {weeks} weeks because it leaked.")
    with direct_batches():
        ingest([folder / "in"], folder / "home")
    with Library(folder / "home") as library:
        yield library


@pytest.mark.parametrize(
    ("query", "text"), [("brg6205 hours", "BRG-6205"), ("part BRG–6231", "BRG-6231"), ("gap of 12.5", " 12.5 mm")]
)
def test_ids_and_decimals_outrank_their_siblings(register, query, text):
    assert text in register.search(query)[0].text


@pytest.mark.parametrize("number", [4, 17, 18, 33])
def test_an_answer_comes_from_the_named_record_and_not_its_neighbour(register, number):
    answer = register.ask(f"For how many hours had part BRG-{6200 + number} run?")
    assert answer.value.split()[0] == str(300 + 7 * number)


def test_an_id_that_no_report_has_is_not_found(register):
    answer = register.ask("For how many hours had part BRG-6299 run?")
    assert (answer.status, answer.value, answer.citations) == ("not_found", None, [])


@pytest.mark.parametrize(("case", "value"), [("KX-2002", "31 weeks"), ("KX-2003", "58 weeks")])
def test_reports_that_differ_in_one_number_each_answer_for_themselves(register, case, value):
    answer = register.ask(f"How many weeks did the seal last in case {case}?")
    assert (answer.value, answer.citations[0].file) == (value, f"{case}.txt")
