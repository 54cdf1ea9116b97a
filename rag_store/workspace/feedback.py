"""People's reports of wrong answers, as the ledger keeps them."""

from rag_store.team_records import Feedback
from rag_store.workspace import Workspace
from rag_store.workspace.ledger import Ledger, open_ledger


def load_feedback(workspace: Workspace) -> list[Feedback]:
    """Return all reports, oldest first."""
    if not workspace.marker.exists():
        return []
    with open_ledger(workspace, to_write=False) as ledger:
        return all_feedback(ledger)


def all_feedback(ledger: Ledger) -> list[Feedback]:
    rows = ledger.connection.execute("SELECT record FROM feedback ORDER BY number")
    return [Feedback.model_validate_json(record) for (record,) in rows]


def save_feedback(ledger: Ledger, feedback: Feedback) -> Feedback:
    """Store a report and return it. One whose number is 0 gets the next."""
    number = feedback.number or ledger.connection.execute("INSERT INTO feedback (record) VALUES ('')").lastrowid
    feedback = feedback.model_copy(update={"number": number})
    ledger.connection.execute("REPLACE INTO feedback VALUES (?, ?)", [number, feedback.model_dump_json()])
    return feedback


def delete_feedback(ledger: Ledger, number: int) -> None:
    ledger.connection.execute("DELETE FROM feedback WHERE number = ?", [number])
