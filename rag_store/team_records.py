"""The stored records of a team: who its people are, what each may see, what they did, and what they found wrong."""

import unicodedata
from datetime import datetime
from typing import Literal, get_args

from pydantic import ConfigDict

from rag_store.errors import NotAllowed
from rag_store.records import Document, Record

Role = Literal["reader", "reviewer", "admin"]  # each may do all that the ones before it may
Action = Literal[
    "asked", "viewed", "exported", "uploaded", "ingested", "corrected", "undid", "confirmed", "approved", "reopened",
    "tracked", "flagged", "judged", "removed", "purged", "put_back", "replaced", "dismissed", "restored", "granted", "revoked", "signed_in", "signed_out",
    "refused", "backed_up", "mended",
]  # fmt: skip
FeedbackState = Literal["open", "accepted", "rejected"]


def client_key(client: str) -> str:
    """Return what a wall compares. Only letter case and spacing are ignored, since C-1-7 and C-17 may be rivals."""
    return " ".join(unicodedata.normalize("NFC", client).casefold().split())


class Grants(Record):
    """Whose documents a person sees: those of `all_clients`, or of some `clients` and, if `no_client`, those of none."""

    all_clients: bool = False
    clients: tuple[str, ...] = ()
    no_client: bool = False

    def admits(self, document: Document) -> bool:
        """Return whether the document may be seen. One whose client was only guessed needs `all_clients`."""
        if document.client_basis == "given":
            return self.admits_client(document.client_id)
        return self.admits_client(None) if document.client_basis == "none" else self.all_clients

    def admits_client(self, client: str | None) -> bool:
        """Return whether the documents of this client, or for None those of no client, may be seen."""
        return self.all_clients or (client_key(client) in map(client_key, self.clients) if client else self.no_client)

    def covers(self, other: "Grants") -> bool:
        """Return whether these grants show all that the others do."""
        wanted = [*other.clients, *[None] * other.no_client]
        return self.all_clients or (not other.all_clients and all(map(self.admits_client, wanted)))

    def __str__(self) -> str:
        names = [*self.clients, *["documents with no client"] * self.no_client]
        return "all clients" if self.all_clients else ", ".join(names) or "nothing"


EVERYTHING = Grants(all_clients=True)


class Person(Record):
    """Somebody with an account."""

    name: str
    role: Role = "reader"
    grants: Grants = Grants()

    def has_role(self, role: Role) -> bool:
        """Return whether the person has this role or a higher one."""
        return get_args(Role).index(self.role) >= get_args(Role).index(role)


def grants_of(person: Person | None) -> Grants:
    """Return the person's grants. None stands for whoever holds the workspace's folder, and so sees everything."""
    return person.grants if person else EVERYTHING


def require_role(person: Person | None, role: Role) -> None:
    """Raise NotAllowed unless the person has the role. None stands for whoever holds the workspace's folder."""
    if person and not person.has_role(role):
        raise NotAllowed(f"This needs the role {role}, and yours is {person.role}. An admin can change that.")


class ApiToken(Record):
    """A personal token for the API, without its secret, of which only a hash is kept."""

    number: int
    user: str
    label: str
    made: datetime


class AuditEntry(Record):
    """One thing that somebody did. `doc_ids` are the documents that it touched or showed."""

    number: int
    at: datetime
    who: str
    action: Action
    subject: str
    doc_ids: list[str] = []


class Asking(Record):
    """A question's filters and its place in a conversation, as they were typed, so that it can be asked again."""

    model_config = ConfigDict(extra="forbid")

    doc: str | None = None
    case: str | None = None
    client: str | None = None
    date_from: str | None = None
    date_to: str | None = None
    section: str | None = None
    scope: list[str] = []
    previous: str | None = None


class Feedback(Record):
    """A report that an answer is wrong. `grants` are those that its author had, and `doc_ids` those that it cited."""

    number: int
    question: str
    asking: Asking = Asking()
    given: str
    right_value: str | None = None
    note: str | None = None
    doc_ids: list[str] = []
    author: str
    made: datetime
    grants: Grants = EVERYTHING
    state: FeedbackState = "open"
    judged_by: str | None = None
    judged: datetime | None = None
