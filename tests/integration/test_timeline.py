from datetime import time

import pytest
from support.batches import direct_batches

from rag_assets.corrections.drafting import Change
from rag_assets.corrections.editing import correct
from rag_assets.ingest.batch import ingest
from rag_query import Library
from rag_store.language.clock import find_times

NIGHT = """# Broken thrust collar of a dredger's pump

Case number: FA-3001

Date of failure: 9 March 2021

## Narrative

The pump was started on 9 March 2021 at 2140. At 2350 the engineer noticed that the thrust bearing was hot.
He opened the cooling water valve on the same day. At 0035 the collar broke and the pump seized.

## Response

At about 2 pm the crew had topped up the oil. The pump was running at 1200 rpm when it stopped.
The collar was replaced at 1500 hours in service.
"""
LOGS = """# Trip of a kiln fan

Case number: FA-3002

Date of failure: 6 May 2022

## Alarms

Table 1. Alarm log of 5 May 2022

| Time | Event |
|---|---|
| 2310 | High vibration alarm raised |
| 2355 | Operator reduced the speed |
| 0020 | High vibration alarm raised |

## Repairs

Table 2. Work done

| Date | Time | Work |
|---|---|---|
| 7 May 2022 | 08:15 | Fitters removed the bearing cap |
| | 13:40 | New bearing fitted and greased |

## Readings

Table 3. Temperatures

| Time | Temperature (°C) | Speed (rpm) |
|---|---|---|
| 22:00 | 71 | 1480 |
| 23:00 | 88 | 1475 |
"""
ASIDES = """# Burst disk of a gas turbine

Case number: FA-3003

Date of failure: 28 October 2016

## History

On 25 March 2007 the operator removed the engine and inspected the disk as required by ADs 2002-07-12 and 2004-01-09.

## Investigation

The regulator published its rule on disk inspections on 3 June 1998.
On 30 October the investigators recovered a fragment of the disk from a warehouse.

## Recent reports by this office

| Report | Title |
|---|---|
| 15-204 | Fishing vessel Tern, grounding and sinking, Cape Wrath, 4 July 2015 |
"""
THREADS = """# Broken rails at two places

Case number: FA-3004

## Repairs

On 5 January 2006 at 18:10 a broken rail was found at Aston. The line there was reopened at 00:20.
At Bexley the gang began to replace the rail at 22:15. That line was cleared for traffic at 03:40.
"""
NO_DAY = """# Tripped compressor

Case number: FA-3005

## Events

At 0900 the operators started the compressor.
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("timelines")
    (folder / "reports").mkdir()
    for number, text in enumerate([NIGHT, LOGS, ASIDES, THREADS, NO_DAY]):
        (folder / "reports" / f"{number}.md").write_text(text, encoding="utf-8")
    with direct_batches():
        ingest([folder / "reports"], folder / "home")
    with Library(folder / "home") as opened:
        yield opened


def told(timeline):
    return [(event.when, event.text) for event in timeline.events if not event.text.startswith("Date of failure")]


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("At 0635 the crew heard a bang.", [time(6, 35)]),
        ("It tripped at 14:32:07 and stopped at 1433:10.", [time(14, 32, 7), time(14, 33, 10)]),
        ("It began about 2 pm and ended at 12.30 a.m. on Monday.", [time(14), time(0, 30)]),
        ("At about 1955 the 09:45 hrs service left, and was back by 2130 UTC.", [time(19, 55), time(21, 30)]),
        ("At 1400 in the afternoon it rained, and at 16.20 hrs it stopped.", [time(14), time(16, 20)]),
        ("Date and time: 14 April 2014, 1100", [time(11)]),
        ("On 14 April 2014, 1100 sleepers were damaged.", []),
        ("Logged 2021-03-09T06:35:00Z.", [time(6, 35)]),
        ("It ran at 1200 rpm, at 1100 to 1200 °C and at about 1500 feet.", []),
        ("It failed after 1500 hours, or at 1500 hours in service, or at 2000 operating hours.", []),
        ("By 1950 the gears had a ratio of 10:15, drawn 1:50 and seen at 2000x.", []),
        ("The gap was about 0.25 mm at 12.30 bar, and the run took 10.50 hours.", []),
    ],
)
def test_clock_times_are_told_from_amounts_and_years(text, times):
    assert [mention.time for mention in find_times(text)] == times


def test_a_timeline_orders_all_documents_and_marks_what_it_inferred(lab):
    events = lab.timeline("FA-2101").events
    assert [(event.when, event.inferred, event.file) for event in events] == [
        ("2020-12-28", False, "leeds-shaft.md"),
        ("2020-12-29", True, "leeds-shaft.md"),
        ("2021-01-02", True, "leeds-shaft.md"),
        ("2021-01-03", False, "leeds-shaft.md"),
        ("2021-01-16", True, "leeds-shaft.md"),
        ("2021-01-20", False, "leeds-note.md"),
    ]
    assert [event.citations[0].quote for event in events] == [event.text for event in events]


def test_clock_times_take_the_narratives_day_and_pass_midnight(library):
    timeline = library.timeline("FA-3001")
    assert told(timeline) == [
        ("2021-03-09 14:00", "At about 2 pm the crew had topped up the oil."),
        ("2021-03-09 21:40", "The pump was started on 9 March 2021 at 2140."),
        ("2021-03-09 23:50", "At 2350 the engineer noticed that the thrust bearing was hot."),
        ("2021-03-09", "He opened the cooling water valve on the same day."),
        ("2021-03-10 00:35", "At 0035 the collar broke and the pump seized."),
    ]
    last = timeline.events[-1]
    assert (last.time, last.inferred, last.basis) == (time(0, 35), True, "the day, past midnight from 2021-03-09 23:50")


def test_two_threads_of_one_night_pass_the_same_midnight(library):
    assert [event.when for event in library.timeline("FA-3004").events] == [
        "2006-01-05 18:10",
        "2006-01-05 22:15",
        "2006-01-06 00:20",
        "2006-01-06 03:40",
    ]


def test_a_clock_time_with_no_day_is_left_out_with_a_note(library):
    timeline = library.timeline("FA-3005")
    assert timeline.events == []
    assert timeline.notes == ["Left out: 1 event with a clock time but no day; give the incident's date."]


def test_a_logs_rows_take_their_day_from_its_caption_or_date_column_and_readings_are_left_out(library):
    assert told(library.timeline("FA-3002")) == [
        ("2022-05-05 23:10", "2310; High vibration alarm raised"),
        ("2022-05-05 23:55", "2355; Operator reduced the speed"),
        ("2022-05-06 00:20", "0020; High vibration alarm raised"),
        ("2022-05-07 08:15", "7 May 2022; 08:15; Fitters removed the bearing cap"),
        ("2022-05-07 13:40", "13:40; New bearing fitted and greased"),
    ]


def test_rules_ids_and_other_incidents_are_no_events_and_lend_no_year(library):
    assert [event.when for event in library.timeline("FA-3003").events] == ["2007-03-25", "2016-10-28", "2016-10-30"]


@pytest.mark.slow
def test_a_corrected_incident_date_moves_the_failure_and_what_is_inferred_from_it(folder, home, direct):
    (folder / "night.md").write_text(NIGHT, encoding="utf-8")
    ingest([folder], home)
    correct(Change(doc="night.md", field="date", value="2021-04-19", author="R. Lab"), home)
    with Library(home) as library:
        timeline = library.timeline("FA-3001")
    assert [when for when, _ in told(timeline)] == [
        "2021-04-19 14:00",
        "2021-04-19 21:40",
        "2021-04-19 23:50",
        "2021-04-19",
        "2021-04-20 00:35",
    ]
    failure = timeline.events[0]
    assert (failure.when, failure.basis) == ("2021-04-19", "corrected from 2021-03-09")
    assert failure.text == "Date of failure: 2021-04-19"
    assert failure.citations[0].quote == "Date of failure: 9 March 2021"
    [note] = timeline.notes
    assert "incident date was “2021-03-09” and is “2021-04-19”" in note
