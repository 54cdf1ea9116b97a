"""Links that were shared before their document was renamed."""

from urllib.parse import urlencode

from fastapi import HTTPException, Request

from faultbook.web.rendering import OpenLibrary
from rag_assets.keeping.lookout import catalog_if_any

_NAMING = ("doc", "case", "like", "scope")  # the query parameters that may hold a doc_id


def follow_renames(request: Request, library: OpenLibrary) -> None:
    """Redirect a page whose address has a doc_id that a document once had to the same page with its present one."""
    query, doc_id = request.query_params.multi_items(), request.path_params.get("doc_id", "")
    if not (doc_id or any(name in _NAMING for name, _ in query)) or not (catalog := catalog_if_any(library)):
        return
    renamed = catalog.renamed
    new_query = [(name, renamed.get(value, value) if name in _NAMING else value) for name, value in query]
    if doc_id in renamed or new_query != query:
        path = request.url.path.replace(doc_id, renamed.get(doc_id, doc_id), 1)
        raise HTTPException(307, headers={"Location": f"{path}?{urlencode(new_query)}".rstrip("?")})
