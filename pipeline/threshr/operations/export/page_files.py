"""Write a Markdown file for each page, into a folder that later exports keep up to date."""

import logging
from collections import Counter
from collections.abc import Callable

from threshr.execution.workspace import Workspace
from threshr.operations.export.records import pages_with_markdown
from threshr.operations.export.selection import Selection, Snapshot
from threshr.operations.export.unfinished import warn_if_unfinished
from threshr.output.front_matter import with_front_matter
from threshr.output.inline import Style
from threshr.records.corpus import Page
from threshr.store.export_folder import Handled, opened_folder

_FRONT_MATTER_FIELDS = ("author", "published", "modified")
_MAX_WARNINGS = 20
log = logging.getLogger(__name__)


def markdown_file(page: Page) -> bytes:
    about = {"url": page.url, "title": page.title, "language": page.language, "kind": page.kind}
    about |= {name: page.fields[name] for name in _FRONT_MATTER_FIELDS if name in page.fields}
    return with_front_matter(about, page.markdown).encode(errors="replace")


def export_folder(
    workspace: Workspace, target: str, selection: Selection, style: Style, on_file: Callable[[str, str], None]
) -> int:
    """Returns the number of pages whose files are now up to date."""
    counts = Counter[str]()

    def report(file: Handled) -> None:
        counts[file.outcome] += 1
        if file.outcome == "kept":
            level = logging.WARNING if counts["kept"] <= _MAX_WARNINGS else logging.INFO
            log.log(level, "%s %s, so it is left as it is.", file.name, file.why_kept)
        on_file(file.name, file.outcome)

    warn_if_unfinished(workspace)
    with Snapshot.take(workspace, selection).opened() as exported, opened_folder(target) as folder:
        hosts = exported.tables.distinct("documents", "host")  # with those whose pages are all gone
        for page in pages_with_markdown(exported, style):
            report(folder.write(page.url, markdown_file(page)))
            del page  # before the next is read
        for file in folder.remove_others(hosts):
            report(file)
    if counts["kept"]:
        more = " --verbose names them all." * (counts["kept"] > _MAX_WARNINGS)
        log.warning("To have a page written where something of yours is, move that away and export again.%s", more)
    return counts["written"] + counts["unchanged"]
