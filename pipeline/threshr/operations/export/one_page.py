"""Give one stored page, by a URL as a reader types it."""

from threshr.errors import PageNotFoundError
from threshr.execution.workspace import Workspace
from threshr.frontier.url_filters import known_spelling, similar_urls
from threshr.operations.export.contents import Content, Row, content_at
from threshr.operations.export.records import page_of
from threshr.output.inline import Style
from threshr.output.wording import shortened
from threshr.records.corpus import Page
from threshr.records.reasons import in_words
from threshr.store.tables import Tables


def stored_page(workspace: Workspace, typed: str, style: Style) -> Page:
    row, content = stored_content(workspace, typed)
    return page_of(row, content.text, content.markdown(style))


def stored_content(workspace: Workspace, typed: str) -> tuple[Row, Content]:
    with workspace.reading() as tables:
        url = known_spelling(workspace, tables, typed)
        if found := content_at(workspace, tables, url):
            return found
        raise _not_found(tables, url)


def _not_found(tables: Tables, url: str) -> PageNotFoundError:
    cause = f"the crawl has no page at {shortened(url, 200)}"
    if reasons := tables.column("urls", "reason", "url = $url and reason is not null", url=url):
        return PageNotFoundError(f"{cause}: {in_words(reasons[0])}.", "search for another page on its subject.")
    similar = similar_urls(tables, url)
    return PageNotFoundError(
        f"{cause}.", f"did you mean {similar[0]}?" if similar else "search, and use a result's URL."
    )
