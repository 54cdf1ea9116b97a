"""From the LLM's reading to an answer: quotes are checked, plans are run, and arithmetic is done here."""

from math import isclose

from rag_query.agents.table.answer import answer_of
from rag_query.agents.table.compile import compile_plan, resolved
from rag_query.agents.table.entries import read_measure
from rag_query.agents.table.plans import TEXTUAL, Plan
from rag_query.agents.table.written import InvalidPlan, WrittenPlan, plan_of
from rag_query.analysis import Intent
from rag_query.answers import Answer, Citation
from rag_query.citations import add_citations
from rag_query.llm.calculation import Term, calculate, term_of
from rag_query.llm.claims import Checked, check, cited_prose, has_words, keeps_figures, notes_on
from rag_query.llm.reading import Reading
from rag_query.llm.sources import Source, report_name
from rag_query.toolkit import Toolkit
from rag_store.language.amounts import amounts_in
from rag_store.language.text import stems, words

MAX_PLANS = 8
MAX_MISSING_CHARACTERS = 200


def answer_from(reading: Reading, sources: list[Source], intent: Intent, kit: Toolkit) -> Answer:
    """Return the answer that the reading's evidence bears out. Raise InvalidPlan, with the reason, if there is none."""
    checked = [entry for claim in reading.claims if (entry := check(claim, sources, kit))]
    results = [_run(written, sources, kit) for written in reading.plans[:MAX_PLANS]]
    if reading.calculation:
        answer = _calculated(reading, checked, results, intent, kit)
    elif results:
        answer = _from_cells(reading.value, [answer for _, answer in results])
    elif checked:
        answer = _from_claims(reading.value, checked, sources, kit)
    else:
        raise InvalidPlan("no quote is in its source word for word; evidence in a table needs a plan")
    missing = [f"Not found: {reading.missing[:MAX_MISSING_CHARACTERS]}"] if reading.missing else []
    return answer.model_copy(update={"notes": [*answer.notes, *missing, *notes_on(reading.claims, checked)]})


def numbers_in(text: str) -> set[float]:
    return {float(word) for word in words(text) if word.replace(".", "", 1).isdecimal()}


def operand_of(amount: str, kit: Toolkit) -> Term:
    """Return an amount or a date, as it was printed, as an operand. Raise InvalidPlan unless it is one number."""
    number, unit = read_measure(amount, kit.workspace.settings.date_order)
    if number is None and len(found := list(amounts_in(amount))) == 1:  # "approximately 120 mm"
        number, unit = read_measure(amount[found[0][0] :], kit.workspace.settings.date_order)
    if number is None:
        raise InvalidPlan(f"{amount!r} is not one number")
    return term_of(number, unit, amount)


def _run(written: WrittenPlan, sources: list[Source], kit: Toolkit) -> tuple[Plan, Answer]:
    """Return the plan that was written, with the answer that its SQL gives."""
    if not 0 < written.source <= len(sources) or not (table := sources[written.source - 1].table):
        raise InvalidPlan(f"source {written.source} is not a table")
    plan, result = plan_of(written, table, kit.workspace.settings.date_order)
    if not (answer := answer_of(plan, result, {table.table_id: table}, kit.catalog)):
        raise InvalidPlan("the cells of a plan are merged, or not on their page; name other cells")
    return plan, answer


def _from_cells(value: str | None, answers: list[Answer]) -> Answer:
    """Return the plans' answers as one. The LLM's value stands if it is yes or no, or a part of what they give."""
    given = ", ".join(dict.fromkeys(answer.value or "" for answer in answers))
    is_narrower = value and has_words(given, value) and len(words(given)) > len(words(value)) + 1  # by more than a unit
    return answers[0].model_copy(
        update={
            "value": value if is_narrower or _is_yes_or_no(value) else given,
            "answer": " ".join(answer.answer for answer in answers),
            "citations": [citation for answer in answers for citation in answer.citations],
            "sql": " UNION ALL ".join(f"(SELECT value::TEXT AS value, cells FROM ({answer.sql}))" for answer in answers)
            if answers[1:]
            else answers[0].sql,
        }
    )


def _from_claims(value: str | None, checked: list[Checked], sources: list[Source], kit: Toolkit) -> Answer:
    """Return the claims as an answer, those that bear out the value first. Raise InvalidPlan if none does."""
    names = [report_name(sources[entry.claim.source - 1].passage.version, kit) for entry in checked]
    bearing = [entry for entry, name in zip(checked, names, strict=True) if not value or _bears_out(entry, value, name)]
    is_spread_over_claims = value and all(entry.follows for entry in checked) and _is_within(value, checked)
    if not bearing and not is_spread_over_claims:
        raise InvalidPlan("no claim both follows from its quote and has the value; keep to the quote's wording")
    citations: list[Citation] = []
    text = cited_prose([*bearing, *checked], citations)
    return Answer(agent="needle", status="answered", answer=text, value=value, citations=citations)


def _bears_out(entry: Checked, value: str, report: str) -> bool:
    """Return whether a claim supports the short answer.

    A number must be in the quote with its unit. Words could be any part of the sentence, so the claim must follow too.
    """
    if numbers_in(value) and keeps_figures(value, entry.quoted):
        return entry.follows or has_words(entry.quoted, value) or has_words(entry.claim.text, value)
    return entry.follows and (_is_yes_or_no(value) or has_words(report, value) or _is_within(value, [entry]))


def _is_within(value: str, checked: list[Checked]) -> bool:
    """Return whether the claims and their quotes have all of the value's words, and the quotes its numbers."""
    quoted = " ".join(entry.quoted for entry in checked)
    said = " ".join(entry.claim.text for entry in checked)
    return keeps_figures(value, quoted) and set(stems(value)) <= set(stems(f"{quoted} {said}"))


def _is_yes_or_no(value: str | None) -> bool:
    return words(value or "") in (["yes"], ["no"])


def _calculated(
    reading: Reading, checked: list[Checked], results: list[tuple[Plan, Answer]], intent: Intent, kit: Toolkit
) -> Answer:
    """Return the result of the reading's calculation, shown with its operands. If any is from a table, SQL gives it."""
    operands, queries = {}, {}
    for number, amount in enumerate(reading.amounts, start=1):
        if not any(has_words(entry.quoted, amount) for entry in checked):
            raise InvalidPlan(f"the amount {amount!r} is in no claim's quote")
        operands[f"a{number}"] = operand_of(amount, kit)
    for number, (plan, answer) in enumerate(results, start=1):
        operands[f"p{number}"], queries[f"p{number}"] = _table_operand(f"p{number}", plan, answer, kit)
    result = calculate(reading.calculation or "", operands, reading.unit, numbers_in(intent.question))
    sql = None
    if queries:
        named = ", ".join(f"{name} AS ({query})" for name, query in queries.items())
        cells = " || ".join(f"{name}.cells" for name in queries)
        sql = f"WITH {named} SELECT {result.sql} AS value, {cells} AS cells FROM {', '.join(queries)}"
        if not isclose(float(kit.catalog.rows(sql)[0]["value"]), result.number, rel_tol=1e-7, abs_tol=1e-7):
            raise InvalidPlan("the calculation's SQL gives another result")
    citations: list[Citation] = []
    parts = [cited_prose(checked, citations)]
    parts += [answer.answer + add_citations(citations, answer.citations) for _, answer in results]
    text = " ".join(filter(None, [result.equation, *parts]))
    return Answer(
        agent="table" if sql else "needle",
        status="answered",
        answer=text,
        value=result.value,
        citations=citations,
        sql=sql,
    )


def _table_operand(name: str, plan: Plan, answer: Answer, kit: Toolkit) -> tuple[Term, str]:
    """Return a plan's number as an operand, with the query that gives it. Raise InvalidPlan if it gives text."""
    query, column = answer.sql or "", plan.column
    if plan.operation in TEXTUAL:
        if not column or len(plan.rows) != 1 or not column.numbers(plan.rows):
            raise InvalidPlan(f"{name} gives {answer.value!r}, which is not one number")
        tables = {table.table_id: table for table in kit.catalog.tables_by_id([answer.citations[0].table_id or ""])}
        query = compile_plan(resolved(plan)._replace(operation="sum"), tables)
    unit = column.unit_of(plan.rows) if column and plan.operation != "distinct" else None
    return term_of(float(kit.catalog.rows(query)[0]["value"]), unit, answer.value or "", f"{name}.value"), query
