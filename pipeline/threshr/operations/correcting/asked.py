"""The correction that a button on the Page screen asks for, and what it would do."""

from dataclasses import dataclass, replace

from threshr.errors import UsageError
from threshr.execution.workspace import Workspace
from threshr.operations.correcting.correction import Correction, with_values
from threshr.operations.correcting.stored_page import StoredPage
from threshr.operations.preview import preview
from threshr.records.previews import Preview

_LOOK_AGAIN = "go back, reload the page and choose again."


@dataclass(frozen=True)
class Chosen:
    correction: Correction
    texts: list[str]  # of the blocks that it is about


def for_blocks(workspace: Workspace, url: str, first: int, last: int, *, as_title: bool) -> Chosen:
    """`first` and `last` are places in an explanation's `blocks`. Unless `as_title`, their verdict is reversed."""
    with workspace.reading() as tables:
        stored = StoredPage.find(workspace, tables, url)
        if stored is None or stored.corrector is None:
            raise UsageError("no HTML page is stored for this URL, so no selector can apply.", _LOOK_AGAIN)
        if not 0 <= first <= last < len(stored.verdicts):
            raise UsageError("no block of the page is chosen.", _LOOK_AGAIN)
        verdicts = stored.verdicts[first : last + 1]
        if not as_title:
            places = range(verdicts[0].block, verdicts[-1].block + 1)
            correction = stored.corrector.for_blocks(places, keep=not verdicts[0].kept)
        elif stored.has_given_title:
            raise UsageError("its seed's metadata sets this page's title.", "take the title out of the seed.")
        elif stored.page.parsed.title == verdicts[0].text and stored.page.document.ruled_title:
            raise UsageError("a rule has made this block the title already.", "choose another block.")
        else:
            correction = stored.corrector.for_title(verdicts[0].block)
    if correction is None:
        raise UsageError("no selector was found for just this text.", "choose another block, or write a selector.")
    return Chosen(correction, [verdict.text for verdict in verdicts])


def preview_correction(workspace: Workspace, correction: Correction, url: str, max_pages: int) -> Preview:
    changed = replace(workspace.loaded, settings=with_values(workspace.settings, correction.values))
    found = preview(Workspace(workspace.folder, changed), max_pages, url)
    with workspace.reading() as tables:
        if tables.given(as_of=workspace.clock()).has_rows("outdated_pages"):
            found.notes.append("The figures include earlier changes that the next run has yet to apply.")
    return found
