"""Answering a question for one item of a numbered list: "What is recommendation 3?"."""

import re

from rag_query.analysis import Intent
from rag_query.answers import Answer
from rag_query.citations import cite_exactly, span_at
from rag_query.toolkit import Toolkit
from rag_store.language.text import search_terms
from rag_store.records import versions_of

_NAMED_ITEM = re.compile(
    r"(?i)\b(?!no\b|number\b)([a-z]{3,}) +(?:no\.? *|number +|#)?([a-z]{0,2}\d{1,2}(?:\.\d{1,2})*)(?![\w-]|\.\d)"
)
_REPORTING = frozenset(search_terms("say said state read number"))


def answer_with_item(intent: Intent, kit: Toolkit) -> Answer | None:
    """Return the item of that number under a heading of that name, if just that is asked and one case has just one."""
    documents = intent.scope.answering
    for noun, number in (
        _NAMED_ITEM.findall(intent.focus) if len({document.case for document in documents}) == 1 else []
    ):
        name = set(search_terms(noun))
        if not name or intent.terms - name - set(search_terms(number)) - intent.scope.naming_terms - _REPORTING:
            continue
        found = [
            (passage, item)
            for passage in kit.catalog.chunks(versions_of(documents))
            for item in re.finditer(
                rf"(?m)^\(?[A-Z]{{0,3}}-?{re.escape(number.upper())}[.):]? +(?P<text>[A-Z].+)", passage.text
            )
            if (span := span_at(passage, item.start())).kind == "prose" and name <= set(search_terms(span.locator))
        ]
        if len(found) == 1:
            [(passage, item)] = found
            if citations := cite_exactly(kit.catalog, passage, *item.span()):
                value = item["text"].rstrip(".")
                return Answer(agent="needle", status="answered", answer=item[0], value=value, citations=citations)
    return None
