"""Who may use each route, and what the audit trail calls it. A route that is not listed here serves nobody."""

from typing import NamedTuple
from urllib.parse import unquote_plus

from fastapi import Request

from faultbook.web.rendering import OpenLibrary
from rag_store.errors import NotAllowed
from rag_store.team_records import Action, Role, require_role


class Rule(NamedTuple):
    """The least role for a route, or None for anybody. It has no `action` if what it calls writes its own entry."""

    role: Role | None
    action: Action | None = None


_DOCUMENT = "GET /library/documents/{doc_id}"
_ROUTES: dict[Rule, list[str]] = {
    Rule(None): ["GET /sign-in", "POST /sign-in"],
    Rule("reader"): [
        "GET /", "GET /cases", "POST /api/ask", "POST /api/ask/steps", "POST /api/search", "POST /api/sql",
        "POST /api/precedents", "POST /api/compare", "POST /api/feedback", "POST /sign-out", "GET /account", "GET /api/me",
        "POST /api/password", "GET /api/tokens", "POST /api/tokens", "DELETE /api/tokens/{number}",
        "GET /api/progress",
    ],
    Rule("reader", "viewed"): [
        "GET /passage", "GET /library", "GET /library/cases", "GET /quality", "GET /failures", "GET /failures/passages",
        _DOCUMENT, f"{_DOCUMENT}/facts", f"{_DOCUMENT}/tables", f"{_DOCUMENT}/figures", f"{_DOCUMENT}/lineage",
        f"{_DOCUMENT}/pages/{{number}}.png", f"{_DOCUMENT}/figures/{{ordinal}}.png", f"{_DOCUMENT}/chunks",
        f"{_DOCUMENT}/viewer", f"{_DOCUMENT}/tables/{{ordinal}}/cells", "GET /api/attention",
        "GET /cases/compare", "GET /cases/timeline", "GET /cases/corrections", "GET /cases/review",
        "GET /cases/review/passages", "GET /cases/recommendations",
        "GET /api/documents", "GET /api/tables", "GET /api/timeline", "GET /api/facts",
        "GET /api/brief", "GET /api/recommendations", "GET /api/corrections",
    ],
    Rule("reader", "exported"): [
        f"{_DOCUMENT}/original", f"{_DOCUMENT}/tables/{{ordinal}}.csv", "GET /cases/comparison.{suffix}",
        "GET /cases/brief.{suffix}", "GET /cases/recommendations.xlsx",
    ],
    Rule("reviewer"): [
        "POST /api/corrections", "DELETE /api/corrections/{number}", "POST /api/corrections/{number}/confirm",
        "POST /api/reviews", "POST /api/recommendations/{recommendation_id}", "PUT /api/uploads", "GET /api/uploads",
        "GET /cases/feedback", "GET /api/feedback", "POST /api/feedback/{number}",
        "POST /api/corrections/{number}/attach", "POST /api/documents/{doc_id}/retry", "POST /api/attention/{key}",
    ],
    Rule("admin"): [
        "GET /admin/users", "GET /api/users", "POST /api/users", "POST /api/users/{name}", "DELETE /api/users/{name}",
        "GET /admin/audit", "GET /api/audit", "GET /library/remove", "GET /library/removed", "POST /api/removals",
        "DELETE /api/removals/{doc_id}", "GET /library/sheets/{key}", "POST /api/sheets/{key}",
    ],
    Rule("admin", "exported"): ["GET /admin/audit.csv"],
}  # fmt: skip
RULES = {route: rule for rule, routes in _ROUTES.items() for route in routes}


def apply_rule(request: Request, library: OpenLibrary) -> None:
    """Refuse the request unless its route has a rule that the person meets, and add it to the audit trail."""
    if (rule := RULES.get(f"{request.method} {request.scope['route'].path}")) is None:
        raise NotAllowed("This route has no rule on who may use it.")
    if rule.role:
        require_role(library.person, rule.role)
    if rule.action:
        address = unquote_plus(f"{request.url.path}?{request.url.query}").rstrip("?")
        library.audit(rule.action, address, filter(None, [request.path_params.get("doc_id")]))
