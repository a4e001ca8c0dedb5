"""What search can find just now, which during a crawl is less than is stored."""

import logging
from collections.abc import Sequence
from functools import cached_property

from threshr.errors import ThreshrError
from threshr.execution.workspace import Workspace
from threshr.search import open_backend
from threshr.search.backend import Backend, Plan, TagRange

log = logging.getLogger("threshr.web")


class IndexContents:
    """None means that the index cannot say."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def count(self, host: str = "") -> int | None:
        plan = Plan(required=[(TagRange(f"host={host}", f"host={host}"),)] if host else [], open_ended=True)
        try:
            self._backend.overview()
            return self._backend.retrieve(plan, 0, with_text=False)[1]
        except ThreshrError as error:
            log.warning("%s", error)
            return None

    def among(self, urls: Sequence[str]) -> set[str] | None:
        try:
            self._backend.overview()
            return {page.url for page in self._backend.pages(urls)}
        except ThreshrError as error:
            log.warning("%s", error)
            return None

    @cached_property
    def _backend(self) -> Backend:
        return open_backend(self._workspace.settings, self._workspace.folder.index)
