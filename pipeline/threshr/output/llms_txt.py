"""The parts of an llms.txt file (llmstxt.org), and of llms-full.txt. Crawled text never becomes their structure."""

from threshr.output.inline import Style, address, escape, inline
from threshr.records.documents import Block
from threshr.records.printable import without_controls

OPTIONAL = "Optional"  # the section that a reader may skip


def one_line(text: str) -> str:
    return " ".join(filter(None, map(without_controls, text.split())))


def opening(name: str, summary: str, details: str) -> str:
    """The specification's own parser finds the summary only if some details follow it."""
    return f"{heading(name, 1)}\n> {_paragraph(summary)}\n\n{_paragraph(details)}\n"


def heading(text: str, level: int) -> str:
    text = escape(one_line(text))
    closed = text.removesuffix("#") + r"\#" if text.endswith("#") else text  # it would count as a closing mark
    return f"{'#' * level} {closed}\n"


def link_line(title: str, url: str, notes: str) -> str:
    # Parsers of llms.txt end a title at the first `]`, even after a backslash.
    text = escape(one_line(title) or url).replace(r"\[", "&#91;").replace(r"\]", "&#93;")
    notes = escape(one_line(notes))
    return f"- [{text}]({address(url)}){': ' if notes else ''}{notes}\n"


def full_page(title: str, url: str, markdown: str) -> str:
    top = heading(one_line(title) or url, 1)
    body = without_controls(f"{markdown}\n".removeprefix(top)).strip("\n")
    return f"\n---\n\n{top}Source: {address(url)}\n" + (f"\n{body}\n" if body else "")


def _paragraph(text: str) -> str:
    return inline(Block(one_line(text)), Style(), {})
