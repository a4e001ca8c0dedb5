"""Write a PDF's paragraphs as HTML: headings, lists, listings and tables, with broken words made whole."""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from itertools import groupby, pairwise

from threshr.documents.converters import PAGE_CLASS, RUNNING_TEXT_CLASS, link
from threshr.documents.converters.pdf.lines import BULLETS, MONOSPACED_WIDTH, UNSPACED, BodyStyle, Line, Page
from threshr.documents.converters.pdf.paragraphs import LEADER, Paragraph, is_beside

MAX_INDENT = 80
_WORD = re.compile(r"\w+(?:-\w+)*")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "sowie", "och", "og", "eller"}  # as in "pre- and post-war"
_BULLET = re.compile(rf"^((?:<\w+>)*)[{BULLETS}]")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S*[/_=&?-]$")
_REOPENED = re.compile(r"</(b|i|s|code)>( ?)<\1>")
_SAME_LINK = re.compile(r'(<a href="[^"]*">)((?:(?!</a>).)*)</a>([ -]?)\1')

Row = list[Paragraph]


class Writer:
    def __init__(self, pages: list[Page], style: BodyStyle) -> None:
        self._style = style
        self._words = Counter(
            word for page in pages for line in page.lines for word in _WORD.findall(line.text.lower())
        )

    def page(self, number: int, page: Page, paragraphs: list[Paragraph]) -> str:
        html = [f'<div class="{RUNNING_TEXT_CLASS}">{escape(text)}</div>' for text in page.running]
        for kind, run in groupby(_rows(paragraphs), _kind):
            rows = list(run)
            if kind == "row" and len(rows) > 1:
                html.append(self._table(rows))
            elif kind == "item":
                items = (_BULLET.sub(r"\1", self._html(row[0])) for row in rows)
                html.append(f"<ul><li>{'<li>'.join(items)}</ul>")
            elif kind == "row" and any(len(cell.lines) > 1 for cell in rows[0]):
                html += (self._block([cell]) for cell in rows[0])
            else:
                html += map(self._block, rows)
        return f'<div class="{PAGE_CLASS}" id="{number}">{"".join(html)}{"".join(map(link, page.links))}</div>'

    def text(self, paragraph: Paragraph) -> str:
        lines = paragraph.lines
        return lines[0].text + "".join(self._joint(above, line) + line.text for above, line in pairwise(lines))

    def _block(self, row: Row) -> str:
        if level := row[0].level:
            return f"<h{level}>{escape(self.text(row[0]))}</h{level}>"
        if row[0].is_code and len(row) == 1:
            links = re.findall(r'<a href="[^"]*">', "".join(line.html for line in row[0].lines))
            return f"<pre>{escape(_listing(row[0].lines))}{''.join(f'{one}</a>' for one in links)}</pre>"
        return f"<p>{' '.join(map(self._html, row))}</p>"

    def _html(self, paragraph: Paragraph) -> str:
        lines = paragraph.lines
        html = lines[0].html + "".join(self._joint(above, line) + line.html for above, line in pairwise(lines))
        html = _REOPENED.sub(r"\2", _SAME_LINK.sub(r"\1\2\3", html)) + "-" * lines[-1].is_hyphenated
        html = re.sub("</?code>", "", html) if self._style.is_monospaced else html
        return LEADER.sub(" … ", html)

    def _joint(self, above: Line, line: Line) -> str:
        """What stands between two lines. A hyphen stays if the word is written with one elsewhere."""
        if not above.is_hyphenated:
            is_unspaced = _UNSPACED.match(above.text[-1]) and _UNSPACED.match(line.text[0])
            return "" if is_unspaced or _ADDRESS.search(above.text) or re.search(r"[\w/]-$", above.text) else " "
        head, tail = re.split(r"[^\w-]", above.text)[-1], re.split(r"[^\w-]", line.text)[0]
        whole, hyphenated = self._words[f"{head}{tail}".lower()], self._words[f"{head}-{tail}".lower()]
        if whole or hyphenated:
            return "" if whole >= hyphenated else "-"
        if tail in _CONJUNCTIONS:
            return "- "
        return "" if head[-1:].isalpha() and tail[:1].isalpha() and head.isupper() == tail[0].isupper() else "-"

    def _table(self, rows: list[Row]) -> str:
        """The row with the most cells gives the columns, and each other cell goes to the nearest."""
        columns = [_span(cell) for cell in max(rows, key=len)]
        html = []
        for row in rows:
            cells, column = [""] * len(columns), -1
            for at, cell in enumerate(row):
                left, right = _span(cell)
                free = range(column + 1, len(columns) - (len(row) - at - 1))
                column = max(free, key=lambda one: min(right, columns[one][1]) - max(left, columns[one][0]))
                cells[column] = self._html(cell)
            html.append(f"<tr><td>{'<td>'.join(cells)}")
        return f"<table>{''.join(html)}</table>"


def _rows(paragraphs: list[Paragraph]) -> Iterator[Row]:
    row: Row = []
    for paragraph in paragraphs:
        if row and not (paragraph.is_cell and is_beside(row[-1], paragraph)):
            yield row
            row = []
        row.append(paragraph)
    if row:
        yield row


def _kind(row: Row) -> str:
    if len(row) > 1:
        return "block" if any(LEADER.search(cell.lines[-1].text) for cell in row) else "row"
    return "item" if row[0].lines[0].text[0] in BULLETS and not row[0].level else "block"


def _span(cell: Paragraph) -> tuple[float, float]:
    return min(line.left for line in cell.lines), max(line.right for line in cell.lines)


def _listing(lines: list[Line]) -> str:
    margin, written = min(line.left for line in lines), [""]
    for above, line in zip([lines[0], *lines], lines, strict=False):
        if not line.is_level_with(above):
            written += [""] * (1 + (above.y - line.y > 1.9 * line.size))
        column = min(round((line.left - margin) / (MONOSPACED_WIDTH * line.size)), len(written[-1]) + MAX_INDENT)
        written[-1] = (written[-1] + " " * bool(written[-1])).ljust(column) + line.text + "-" * line.is_hyphenated
    return "\n".join(written)
