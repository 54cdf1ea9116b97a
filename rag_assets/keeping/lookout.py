"""A survey of the source folders that is fresh enough for a page, however many people ask."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from threading import Lock

from rag_assets.commit.state import LibraryState
from rag_assets.keeping.survey import Survey, survey_of
from rag_query.library import Library
from rag_store.catalog.reader import Catalog, EmptyWorkspace
from rag_store.team_records import Grants

QUICK_SECONDS = 0.2  # a survey that takes less is made anew each time
REUSE_FACTOR = 10  # a slower one is used for so many times as long as it took


def catalog_if_any(library: Library) -> Catalog | None:
    try:
        return library.snapshot()
    except EmptyWorkspace:
        return None


class Lookout:
    """Surveys a library's folders, and remembers a survey that was slow to make until the next commit."""

    def __init__(self, library: Library, also_watched: Sequence[Path] = ()) -> None:
        workspace = library.workspace
        watch = [*workspace.settings.watch, *also_watched]
        self._workspace = replace(workspace, settings=workspace.settings.model_copy(update={"watch": watch}))
        self._library, self._lock = library, Lock()
        self._survey, self._expires = Survey(), 0.0
        self._catalog: Catalog | None = None

    def survey(self, grants: Grants) -> Survey:
        """Return what these grants may know of the folders."""
        with self._lock:
            catalog, started = catalog_if_any(self._library), time.monotonic()
            if catalog is not self._catalog or started >= self._expires:
                state = LibraryState.of(catalog) if catalog else LibraryState()
                self._survey, self._catalog = survey_of(self._workspace, state), catalog
                seconds = time.monotonic() - started
                self._expires = started + REUSE_FACTOR * seconds * (seconds > QUICK_SECONDS)
            return self._survey.limited_to(grants)

    def forget(self) -> None:
        """Make the next survey anew, as after a change to the folders."""
        with self._lock:
            self._expires = 0.0
