"""A parsed question: which documents it is about, and what it asks of them."""

from dataclasses import dataclass, field
from functools import cached_property

from rag_query.analysis.forms import Form, most_probable
from rag_query.analysis.operations import Operations
from rag_query.analysis.value_kinds import ValueKind
from rag_store.records import LiveDocument

COVERED_PROBABILITY = 0.98  # the documents outside this share of the probability may not answer
MIN_FORM_PROBABILITY = 0.1  # of a form whose agent is still worth running


@dataclass(frozen=True)
class Scope:
    """The documents that a question is about.

    `allowed` are those that pass its filters, ids and dates, and `is_named` says that these left some out.
    `probability` is, for each of their cases, the chance that the question's words describe it. A `refusal` says why
    nothing in the library can be meant.
    """

    allowed: list[LiveDocument]
    probability: dict[str, float]
    is_named: bool = False
    is_described: bool = False  # the question has words of the best case's title, or its names
    naming_terms: frozenset[str] = frozenset()  # the search terms that only say which document is meant
    sections: tuple[str, ...] = ()
    table_ids: frozenset[str] = frozenset()  # the tables that the user picked from an answer's options
    refusal: str | None = None

    @cached_property
    def likely_cases(self) -> list[str]:
        """Return the keys of the cases that may answer, the most probable first. Equally probable ones go together."""
        keys: list[str] = []
        covered = 0.0
        for key in sorted(self.probability, key=lambda key: -self.probability[key]):
            if covered >= COVERED_PROBABILITY and self.probability[key] < self.probability[keys[-1]]:
                break
            keys.append(key)
            covered += self.probability[key]
        return keys

    @cached_property
    def answering(self) -> list[LiveDocument]:
        """Return the documents of the likely cases, the most probable first."""
        rank = {key: number for number, key in enumerate(self.likely_cases)}
        documents = [document for document in self.allowed if document.case in rank]
        return sorted(documents, key=lambda document: rank[document.case])

    @cached_property
    def best_probability(self) -> float:
        return max(self.probability.values(), default=0.0)

    @property
    def is_firm(self) -> bool:
        """Return whether only one case may answer."""
        return len(self.likely_cases) == 1

    def likelihood(self, document: LiveDocument) -> float:
        """Return how well the document's case fits the question, from 0 to 1 for the best."""
        return self.probability.get(document.case, 0.0) / (self.best_probability or 1.0)


@dataclass(frozen=True)
class Intent:
    """What a question asks for. `focus` is the question without the words that only name its case."""

    question: str
    focus: str
    scope: Scope
    focus_with_names: str = ""  # the question without its case's id, date or file name alone
    forms: dict[Form, float] = field(default_factory=lambda: {"fact": 1.0})  # the probability of each form of reply
    value_kinds: dict[ValueKind, float] = field(default_factory=dict)  # the probability of each kind of answer
    operations: Operations = field(default_factory=Operations)
    terms: frozenset[str] = frozenset()  # the search terms of the focus, but for names of the case
    qualifiers: frozenset[str] = frozenset()  # "left", "after", "second"
    exact_ids: tuple[str, ...] = ()  # ids that must be told from their siblings, as BRG-6205 from BRG-6206
    exact_terms: tuple[str, ...] = ()  # the search terms of those ids, and decimals
    spans_cases: bool = False  # "across all reports"
    respellings: dict[str, str] = field(default_factory=dict)  # each mistyped word, and what it was read as

    @property
    def form(self) -> Form:
        return most_probable(self.forms)

    @property
    def calculates_over_cases(self) -> bool:
        """Return whether it asks for the like of a highest or a mean of all cases, which no one sentence can give."""
        return self.spans_cases and any(operator.binding for operator in self.operations.operators)

    def may_want(self, form: Form) -> bool:
        """Return whether the form is probable enough to try. "Pump alarm working" may want yes or no, or a fact."""
        return self.forms.get(form, 0.0) >= MIN_FORM_PROBABILITY
