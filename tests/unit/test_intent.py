"""The parts of question parsing that need no library."""

import pytest

from rag_query.analysis.abbreviations import with_abbreviations
from rag_query.analysis.described import SharedTerm, case_probabilities
from rag_query.analysis.focus import without_naming
from rag_query.analysis.follow_up import fragment_of, substituted
from rag_query.analysis.forms import form_of, most_probable, question_vector, settled_forms, value_kinds_of
from rag_query.analysis.intent import Scope
from rag_query.analysis.qualifiers import is_other_order, is_other_position, qualifiers_in
from rag_query.analysis.value_kinds import kind_of
from rag_store.language.amounts import amounts_in
from rag_store.language.units import parse_unit
from rag_store.models.embedder import Embedder
from rag_store.records import LiveDocument
from rag_store.settings import Settings


def document(name, case=None):
    return LiveDocument(
        doc_id=name, root="r", file=f"{name}.pdf", status="indexed", version=name, case_key=case, entries=20
    )


@pytest.fixture(scope="module")
def embedder():
    return Embedder(Settings())


@pytest.mark.parametrize(
    ("question", "form"),
    [
        ("What was the bore of the idler bearing?", "fact"),
        ("idler bearing bore", "fact"),
        ("What figure was given for the cost?", "fact"),
        ("Why did the crusher fail?", "cause"),
        ("Summarise the crusher report", "summary"),
        ("Timeline of the crusher failure", "timeline"),
        ("Compare the crusher with the winch", "comparison"),
        ("Have we seen brinelling before?", "precedents"),
        ("Which figure shows the fracture surface?", "figure"),
        ("What does the chart of vibration show?", "figure"),
    ],
)
def test_the_form_of_a_question(embedder, question, form):
    assert form_of(question_vector(question, embedder)) == form


@pytest.mark.parametrize(
    ("question", "predicted", "form"),
    [
        ("was the seal worn", "fact", "yes_no"),
        ("At Hull, did it leak?", "fact", "yes_no"),
        ("seal worn?", "yes_no", "yes_no"),
        ("Was it steel or bronze?", "fact", "fact"),
        ("Can you list them?", "fact", "fact"),
        ("When did it leak?", "yes_no", "fact"),
        ("Was it dry when it failed?", "fact", "yes_no"),
        ("At which depot was it repaired?", "yes_no", "fact"),
    ],
)
def test_the_grammar_of_yes_or_no(question, predicted, form):
    assert most_probable(settled_forms(question, {"fact": 0.1, "yes_no": 0.1} | {predicted: 0.9})) == form


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("How deep was the pit?", "2-3 mm"),
        ("How heavy was it?", "1.2 tonnes"),
        ("What torque was applied?", "90 inch pounds"),
        ("What did the repair cost?", "£4,000"),
        ("In what year was it built?", "1998"),
    ],
)
def test_the_value_of_the_kind_asked_for_is_the_most_probable(embedder, question, value):
    kinds = value_kinds_of(question_vector(question, embedder))
    values = ["1998", "1.2 tonnes", "2-3 mm", "90 inch pounds", "£4,000"]
    assert max(values, key=lambda candidate: kinds[kind_of(candidate)]) == value


@pytest.mark.parametrize("amount", ["2-3 mm", "40 to 60 °C", "between 40 and 60 kN", "1.5 million cycles"])
def test_a_range_is_one_amount(amount):
    text = f"It was {amount} then."
    assert [text[start:end] for start, end, _ in amounts_in(text)] == [amount]


@pytest.mark.parametrize(
    ("question", "focus"),
    [
        ("What oil was used in the Hull conveyor report?", "What oil was used?"),
        ("At Hull, what oil was used?", "what oil was used?"),
        ("hull conveyor oil grade", "conveyor oil grade"),
        ("Why did the Hull conveyor stop?", "Why did the Hull conveyor stop?"),
        ("What was the speed of the conveyor?", "What was the speed of the conveyor?"),
    ],
)
def test_words_that_only_name_the_case_go_where_the_sentence_can_spare_them(question, focus):
    assert without_naming(question, [], {"hull"}, {"hull", "conveyor"}) == focus


def test_a_name_outweighs_a_word_in_the_body_and_no_words_favour_no_case():
    documents = hull, derby, _ = document("hull"), document("derby"), document("ripon")
    shared = [
        SharedTerm("hull", hull, "title", 4, is_name=True, rarity=1.4, rarity_in_place=1.4),
        SharedTerm("greas", derby, "body", 4, is_name=False, rarity=1.4, rarity_in_place=1.4),
    ]
    probability = case_probabilities(shared, documents)
    assert probability["hull"] > 3 * probability["derby"] > 3 * probability["ripon"]
    assert case_probabilities([], documents) == pytest.approx(dict.fromkeys(probability, 1 / 3))


def test_only_likely_cases_may_answer_and_equal_ones_stay_together():
    documents = [document("a", "A"), document("note", "A"), document("b", "B")]
    assert [found.doc_id for found in Scope(documents, {"A": 0.995, "B": 0.005}).answering] == ["a", "note"]
    many = [document(str(number)) for number in range(200)]
    assert len(Scope(many, {found.case: 1 / 200 for found in many}).answering) == 200


def test_qualifiers():
    asked = qualifiers_in("the left engine after overhaul")
    assert is_other_position(asked, qualifiers_in("the right engine"))
    assert not is_other_position(asked, qualifiers_in("the left and right engines"))
    assert not is_other_position(asked, qualifiers_in("the upper mount"))
    assert is_other_order(asked, qualifiers_in("before overhaul"))


@pytest.mark.parametrize(
    ("previous", "follow_up", "completed"),
    [
        ("What was the highest viscosity?", "And the lowest?", "What was the lowest viscosity?"),
        ("What was the wear on tooth 10?", "What about tooth 7?", "What was the wear on tooth 7?"),
        ("What was the iron in May?", "and in June?", "What was the iron in June?"),
    ],
)
def test_a_fragment_is_completed_from_the_previous_question(embedder, previous, follow_up, completed):
    assert substituted(previous, fragment_of(follow_up), embedder) == completed


def test_a_whole_question_is_no_fragment():
    assert fragment_of("And who made it?") is None


def test_only_a_true_abbreviation_is_added():
    definitions = ["by the Bureau of Shipping (BS)", "at the depot (LEEDS)"]
    assert with_abbreviations("Did the bureau of shipping visit the depot?", definitions) == (
        "Did the bureau of shipping (BS) visit the depot?"
    )


def test_a_latitude_is_no_unit():
    assert parse_unit("°N") is None
