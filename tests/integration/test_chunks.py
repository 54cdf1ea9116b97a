from statistics import fmean


def test_the_samples_chunks_are_sized_summarised_and_anchored(demo):
    chunks = demo.chunks()
    texts = [chunk for chunk in chunks if chunk.section_type not in ("Table", "Figure")]
    assert 250 <= fmean(chunk.tokens for chunk in texts) <= 500
    assert 0.03 <= sum(len(chunk.summary) for chunk in texts) / sum(len(chunk.text) for chunk in texts) <= 0.07
    assert all(chunk.summary.removesuffix(" …") in chunk.text and chunk.keywords and chunk.locator for chunk in chunks)
    assert {chunk.section_type for chunk in chunks} >= {
        "Summary",
        "Timeline",
        "Table",
        "Figure",
        "Analysis",
        "Conclusion",
    }


def test_a_chunk_carries_its_metadata(demo):
    [chunk] = [chunk for chunk in demo.chunks() if "5,870 hours" in chunk.text]
    assert (chunk.case_id, chunk.client_id, str(chunk.incident_date)) == ("BF-2211", "CL-042", "2022-11-08")
    assert {"BRG-6319", "bearing", "5,870 hours"} <= set(chunk.entities)
    assert "electrical erosion" in chunk.incident_types
    [table] = [chunk for chunk in demo.chunks() if chunk.text.startswith("Table 4. Hardness")]
    assert [(amount.unit, amount.low, amount.high) for amount in table.amounts] == [("HV", 320, 712)]
