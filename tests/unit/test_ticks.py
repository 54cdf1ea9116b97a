import pytest
from support.archive import lines_of, parse, tables_of

from rag_assets.pipeline.parsed.options import restate


@pytest.mark.parametrize(
    ("printed", "meant"),
    [
        ("Cause: ☐ Wear ☒ Overload ☐ Other", "Cause: Overload"),
        ("Cause: ☑ Wear, ☒ Overload", "Cause: Wear, Overload"),
        ("Cause: ☐ Wear ☐ Overload", ""),
        ("Cracks found? Yes ☐ No ☒", "Cracks found? No"),
        ("Seal damaged: ☒", "Seal damaged: yes"),
        ("Cause: ☐ Wear ☒ Overload Next step: ☐ Repair ☐ Scrap", "Cause: Overload"),
        ("Cracks found? Yes ☐ No ☒ If yes, say where", "Cracks found? No. If yes, say where"),
        ("Cause: Wear ☐ Overload ☒ Rust ☐ (tick one)", "Cause: Overload"),
        ("Seal dry Yes ☐ No ☒", "Seal dry: No"),
        ("Action: ☒ Scrap ☐ Repair. The crack was 14 mm long.", "Action: Scrap. The crack was 14 mm long."),
        ("Action: ☒ Scrap ☐ Repair Part no. 4471", "Action: Scrap. Part no. 4471"),
        ("Cause: ☒ Wear ☐ Contact Fatigue", "Cause: Wear"),
        ("Pin ☐ Pass ☒ Fail Key way ☒ Pass ☐ Fail", "Pin: Fail. Key way: Pass"),
        ("Shaft of 35 mm ☐ Replace ☐ Reuse", "Shaft of 35 mm"),
        ("It was cut from □ 20 mm bar and □ 12 mm bar.", "It was cut from □ 20 mm bar and □ 12 mm bar."),
        ("The points marked □ were measured twice.", "The points marked □ were measured twice."),
    ],
)
def test_only_what_is_ticked_is_kept(printed, meant):
    assert restate(printed) == meant


def written(tmp_path, *lines):
    (tmp_path / "a.md").write_text("\n".join(lines), encoding="utf-8")
    return tmp_path / "a.md"


def test_options_on_lines_of_their_own_join_their_question(tmp_path):
    path = written(
        tmp_path, "Lubricant:", "- [ ] Oil", "- [x] Grease", "", "Warranty:", "- [ ] Granted", "- [ ] Refused"
    )
    assert lines_of(path) == ["Lubricant: Grease"]


def test_boxes_are_bullets_and_redactions_where_nothing_is_a_choice(tmp_path):
    lines = ["□ Change the oil.", "", "The work was done by [x] in May."]
    assert lines_of(written(tmp_path, *lines)) == [lines[0], lines[2]]


def test_an_unticked_row_of_a_checklist_is_no_finding(tmp_path):
    path = written(tmp_path, "| Seen | Damage |", "|-|-|", "| ☒ | Pitting |", "| ☐ | Scuffing |")
    assert tables_of(path) == [[["Seen", "Damage"], ["☒", "Pitting"], []]]


def test_columns_of_boxes_become_the_ticked_heading(tmp_path):
    rows = ["| Part | Good | Worn | Note |", "|-|-|-|-|", "| Pin | ☐ | ☒ | dry |", "| Key | ☐ | ☐ | lost |"]
    assert tables_of(written(tmp_path, *rows)) == [
        [["Part", "Good or Worn", "Note"], ["Pin", "Worn", "dry"], ["Key", "lost"]]
    ]


@pytest.mark.parametrize("mark", ["■", "✔", "X", "☐ ✓"])
def test_other_marks_among_empty_boxes_are_ticks(tmp_path, mark):
    assert lines_of(written(tmp_path, f"Cause: ☐ Wear {mark} Overload ☐ Rust")) == ["Cause: Overload"]


def test_boxes_that_could_go_with_either_neighbour_stay_and_are_named(tmp_path):
    path = written(tmp_path, line := "Result: Good ☐ Worn ☒ Scrapped")
    assert lines_of(path) == [line]
    assert [item.what for item in parse(path).unread] == ["tick boxes that could go with either option"]


def test_the_cells_beside_a_question_are_kept(tmp_path):
    rows = ["| Pin | Yes | ☐ | No | ☒ | 212 HV |", "|-|-|-|-|-|-|", "| Key | ☒ Yes ☐ No | | | | 340 HV |"]
    assert tables_of(written(tmp_path, *rows)) == [[["Pin", "No", "212 HV"], ["Key", "Yes", "340 HV"]]]
