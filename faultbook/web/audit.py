"""The audit trail as a page, as JSON and as a CSV file."""

from datetime import date
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from faultbook.web.accounts import Account
from faultbook.web.rendering import OpenLibrary, download, render
from rag_assets.team.trail import audit_trail, trail_as_csv
from rag_store.team_records import Action, AuditEntry
from rag_store.workspace.audit import AuditFilter

router = APIRouter()

PER_PAGE = 100


class Selection(BaseModel):
    """The query parameters of the trail. `text` is looked for in what an entry is about."""

    model_config = ConfigDict(extra="forbid")

    who: str = ""
    action: Action | Literal[""] = ""
    text: str = ""
    first: date | Literal[""] = ""
    last: date | Literal[""] = ""
    page: int = Field(default=1, ge=1, le=10**9)

    @property
    def filter(self) -> AuditFilter:
        return AuditFilter(
            self.who.strip(), self.action or None, self.text.strip(), self.first or None, self.last or None
        )


Wanted = Annotated[Selection, Query()]


@router.get("/api/audit")
def entries(library: OpenLibrary, _: Account, wanted: Wanted) -> list[AuditEntry]:
    """Lists a page of 100 entries of the audit trail, newest first."""
    return audit_trail(library.workspace.home, wanted.filter, limit=PER_PAGE, offset=(wanted.page - 1) * PER_PAGE)


@router.get("/admin/audit", include_in_schema=False)
def page(request: Request, library: OpenLibrary, admin: Account, wanted: Wanted) -> Response:
    shown = entries(library, admin, wanted)
    values = {
        "actions": get_args(Action),
        "has_more": len(shown) == PER_PAGE,
        "days": library.workspace.settings.audit_days,
    }
    return render(request, "team/audit.html", 200, entries=shown, wanted=wanted, **values)


@router.get("/admin/audit.csv", include_in_schema=False)
def export(library: OpenLibrary, _: Account, wanted: Wanted) -> Response:
    return download("audit.csv", trail_as_csv(audit_trail(library.workspace.home, wanted.filter)))
