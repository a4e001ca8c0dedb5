"""Clean one page that a program already has, with no crawl."""

import json
from pathlib import Path

from threshr.errors import ThreshrError
from threshr.output.inline import Style
from threshr.output.markdown import to_markdown
from threshr.pages.process import PageProcessor
from threshr.records.corpus import Page
from threshr.settings import Settings
from threshr.store.folder import CrawlFolder
from threshr.urls.normalise import Normaliser
from threshr.urls.seeds import typed_url


def extract(html: str | bytes, url: str = "", *, links: bool = True, images: bool = True) -> Page:
    """Take a page's template out, judging by that page alone. Without its `url`, relative links stay relative."""
    address = typed_url(url, Normaliser()) if url else ""
    body = html.encode(errors="replace") if isinstance(html, str) else bytes(html)
    content_type = "text/html; charset=utf-8" if isinstance(html, str) else "text/html"
    processor = PageProcessor(CrawlFolder(Path()), Settings(), with_marks=True)  # which reads no file for this
    page = processor.page(processor.document(address, body, [("Content-Type", content_type)]), None)
    document, parsed = page.document, page.parsed
    if document.problem and not document.blocks:
        cause = f"the page cannot be read: {document.problem} {document.error}".strip()
        raise ThreshrError(f"{cause}.", "pass the HTML of one page, within the limits in the manual.")
    return Page(
        url=address,
        title=parsed.title,
        language=parsed.language,
        type=parsed.type,
        kind=parsed.page_kind,
        changed_at=None,
        duplicate_of=None,
        fields=json.loads(parsed.fields),
        text=parsed.text,
        markdown=to_markdown(document, page.cleaned.illustrated_blocks, Style(links, images)),
    )
