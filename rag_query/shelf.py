"""What a library and those opened from it share: the index, and a toolkit for each set of grants in use."""

from threading import Lock

from rag_query.toolkit import Toolkit
from rag_query.walls import open_catalog
from rag_store.index import Index, open_index
from rag_store.team_records import Grants
from rag_store.workspace import Workspace

MAX_TOOLKITS = 32


class Shelf:
    """The open index and catalogs of a workspace. Any thread may use it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._index: Index | None = None
        self._kits: dict[Grants, Toolkit] = {}  # the last used comes last
        self._lock = Lock()

    def toolkit(self, grants: Grants) -> Toolkit:
        """Return the toolkit for the latest commit, as these grants see it.

        A replaced catalog is not closed here: another thread may be answering from it.
        """
        with self._lock:
            current = {key: kit for key, kit in self._kits.items() if kit.catalog.is_current}
            if (kit := current.pop(grants, None)) is None:
                catalog = open_catalog(self._workspace, grants)
                kit = Toolkit(catalog.workspace, catalog, self._open_index)
            self._kits = dict([*current.items(), (grants, kit)][-MAX_TOOLKITS:])
            return kit

    def close(self) -> None:
        if self._index:
            self._index.close()
        self._index, self._kits = None, {}

    def _open_index(self) -> Index:
        with self._lock:
            self._index = self._index or open_index(self._workspace)
            return self._index
