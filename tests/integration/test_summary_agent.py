import re


def test_every_sentence_of_a_summary_is_the_quote_that_it_cites(demo):
    answer = demo.ask("Summarise case BF-2211.")
    assert answer.agent == "summary"
    assert all(fact in answer.answer for fact in ("electrical erosion", "inverter", "earth"))
    quotes = [re.sub(r"^\d\. ", "", citation.quote) for citation in answer.citations]  # but for a list's numbering
    assert answer.answer == " ".join(f"{quote}[{number}]" for number, quote in enumerate(quotes, start=1))
    assert {citation.file for citation in answer.citations} == {"bearing-fluting-BF-2211.pdf"}


def test_a_case_is_summarised_from_all_its_documents(demo):
    files = {citation.file for citation in demo.ask("Give me an overview of GW-2304").citations}
    assert files == {"gear-wear-GW-2304.pdf", "lab-note-GW-2304.docx"}


def test_a_theme_that_no_report_treats_is_not_found(demo):
    assert demo.ask("Summarise the hydraulic hose bursts on excavators.").status == "not_found"


def test_a_timeline_is_in_date_order(demo):
    days = re.findall(r"(?m)^\d{4}-\d\d-\d\d", demo.ask("Timeline of case BF-2211").answer)
    assert days == sorted(days)
    assert {"2022-03-07", "2022-05-30", "2022-08-22", "2022-09-19", "2022-10-24", "2022-11-08", "2022-11-15"} <= set(
        days
    )


def test_a_summary_leaves_out_earlier_incidents(lab):
    summary = lab.ask("Summarise case FA-2101").answer
    assert "sharp keyway corner" in summary
    assert "paddle" not in summary
