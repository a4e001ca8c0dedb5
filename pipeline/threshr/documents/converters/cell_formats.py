"""Find what calamine does not say of a workbook's cells: a number's format, raised or struck text, and a link."""

import io
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from html import escape
from itertools import islice, pairwise
from typing import Any
from zipfile import ZipFile

from lxml import etree

from threshr.documents.converters import Html, cell_html, marked
from threshr.documents.converters.number_formats import formatted
from threshr.documents.converters.open_document import Look, look_of

Shown = Callable[[Any], object]
Formats = dict[tuple[int, int], Shown]  # by row and column, from 0
Cells = Callable[[str], Iterator[tuple[tuple[int, int], Shown]]]

_BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00"}
_BUILT_IN |= {37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)"}
_REFERENCE = re.compile(r"([A-Z]{1,3})(\d+)")
_LINK_FORMULA = re.compile(r'(?:\w*:?=)?HYPERLINK\("([^"]+)"\s*[,;)]', re.I)
_SIGNS = re.compile(rb"rPr>|hyperlink|HYPERLINK")
_RISES = {"superscript": "1", "subscript": "-1"}


def formats_of(body: bytes, type_name: str, max_cells: int) -> Callable[[str], Formats]:
    """Return a function that gives a sheet's formats, by its name."""
    cells = {"xlsx": _xlsx_cells, "xls": _xls_cells, "ods": _ods_cells}[type_name](body)
    return lambda sheet: dict(islice(cells(sheet), max_cells))


@lru_cache(maxsize=256)
def _shown_by(code: str | None, *, is_struck: bool) -> Shown | None:
    code = code if code and re.search("[0#?]", code) else ""

    def shown(value: Any) -> object:
        value = formatted(code, value) if code and type(value) in (int, float) else value
        return Html(marked(cell_html(value), "", is_struck=True)) if is_struck and value != "" else value

    return shown if code or is_struck else None


def _stored(html: str, value: Any) -> Html:
    return Html(html)


def _rich(runs: list[tuple[str, Look]]) -> Shown | None:
    is_rich = any(rise or is_struck or isinstance(text, Html) for text, (rise, is_struck) in runs)
    return partial(_stored, _html(runs)) if is_rich else None


def _html(runs: Iterable[tuple[str, Look]]) -> str:
    return "".join(marked(cell_html(text), rise, is_struck=struck) for text, (rise, struck) in runs)


def _link(url: str | None, html: str) -> Html:
    """A place in the workbook itself has no address."""
    return Html(f'<a href="{escape(url)}">{html}</a>' if url and html and not url.startswith("#") else html)


def _linked(url: str | None, shown: Shown | None) -> Shown | None:
    return (lambda value: _link(url, cell_html(shown(value) if shown else value))) if url else shown


def _formulas_link(formula: str | None) -> str | None:
    found = _LINK_FORMULA.match(formula) if formula else None
    return found[1] if found else None


def _elements(archive: ZipFile, name: str, *tags: str) -> Iterator[Any]:
    """Streamed, since a sheet may be huge. Each is emptied after use."""
    if name in archive.namelist():
        wanted = [f"{{*}}{tag}" for tag in tags]
        for _, element in etree.iterparse(archive.open(name), tag=wanted, resolve_entities=False, recover=True):
            yield element
            element.clear()


def _attributes(element: Any) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}


def _xlsx_look(font: Any) -> Look:
    rise, strike = (None if font is None else font.find(f"{{*}}{name}") for name in ("vertAlign", "strike"))
    is_struck = strike is not None and strike.get("val") not in ("0", "false")
    return "" if rise is None else _RISES.get(rise.get("val"), ""), is_struck


def _xlsx_rich(string: Any) -> Shown | None:
    return _rich([(run.findtext("{*}t") or "", _xlsx_look(run.find("{*}rPr"))) for run in string.iterfind("{*}r")])


def _targets(archive: ZipFile, part: str) -> dict[str | None, str]:
    folder, name = posixpath.split(part)
    return {
        one.get("Id"): one.get("Target") for one in _elements(archive, f"{folder}/_rels/{name}.rels", "Relationship")
    }


def _xlsx_place(reference: str | None) -> tuple[int, int] | None:
    """Of a cell, or of the first in a range."""
    if not (found := _REFERENCE.match(reference or "")):
        return None
    return int(found[2]) - 1, sum((ord(letter) - 64) * 26**at for at, letter in enumerate(found[1][::-1])) - 1


def _xlsx_links(archive: ZipFile, path: str) -> dict[tuple[int, int] | None, str]:
    """They follow the rows, which are asked for only so that they are emptied."""
    targets, links = _targets(archive, path), {}
    for about in map(_attributes, _elements(archive, path, "row", "hyperlink")):
        if url := targets.get(about.get("id", "")):
            links[_xlsx_place(about.get("ref"))] = "#".join(filter(None, [url, about.get("location")]))
    return links


def _xlsx_cells(body: bytes) -> Cells:
    archive, codes = ZipFile(io.BytesIO(body)), {str(number): code for number, code in _BUILT_IN.items()}
    styles: dict[str, Shown] = {}
    struck: set[str] = set()
    for element in _elements(archive, "xl/styles.xml", "numFmts", "fonts", "cellXfs"):
        for number, child in enumerate(element):
            if "formatCode" in child.attrib:
                codes[child.get("numFmtId")] = child.get("formatCode")
            elif element.tag.endswith("fonts"):
                struck.update([str(number)] * _xlsx_look(child)[1])
            elif shown := _shown_by(codes.get(child.get("numFmtId")), is_struck=child.get("fontId") in struck):
                styles[str(number)] = shown
    strings = enumerate(map(_xlsx_rich, _elements(archive, "xl/sharedStrings.xml", "si")))
    rich = {str(number): shown for number, shown in strings if shown}
    files = _targets(archive, "xl/workbook.xml")
    sheets = {one.get("name"): _attributes(one).get("id") for one in _elements(archive, "xl/workbook.xml", "sheet")}

    def cells(sheet: str) -> Iterator[tuple[tuple[int, int], Shown]]:
        path, row = posixpath.join("/xl", files.get(sheets.get(sheet)) or "")[1:], -1
        # A look at the bytes costs little beside parsing a sheet that turns out to have no formats.
        signs = set(_SIGNS.findall(archive.read(path) if path in archive.NameToInfo else b""))
        links = _xlsx_links(archive, path) if b"hyperlink" in signs else {}
        for element in _elements(archive, path, "row") if styles or rich or signs else ():
            row, column = int(element.get("r") or row + 2) - 1, -1
            for cell in element:
                column = place[1] if (place := _xlsx_place(cell.get("r"))) else column + 1
                shown = rich.get(cell.findtext("{*}v")) if rich and cell.get("t") == "s" else None
                if cell.get("t") == "inlineStr":
                    shown = next(map(_xlsx_rich, cell.iterfind("{*}is")), None)
                url = (links.get((row, column)) or _formulas_link(cell.findtext("{*}f"))) if signs else None
                if len(cell) and (shown := _linked(url, shown or styles.get(cell.get("s")))):
                    yield (row, column), shown

    return cells


def _xls_cells(body: bytes) -> Cells:
    import xlrd

    def cells(name: str) -> Iterator[tuple[tuple[int, int], Shown]]:
        sheet = book.sheet_by_name(name)
        links = {
            (one.frowx, one.fcolx): "#".join(filter(None, [one.url_or_path, one.textmark]))
            for one in sheet.hyperlink_list
            if one.type == "url"
        }
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                if cell.value == "":
                    continue
                style = book.xf_list[cell.xf_index]
                code = book.format_map.get(style.format_key) if cell.ctype == xlrd.XL_CELL_NUMBER else None
                shown = _shown_by(code and code.format_str, is_struck=look(style.font_index)[1])
                if changes := sheet.rich_text_runlist_map.get((row, column)):
                    runs = pairwise([(0, style.font_index), *changes, (None, 0)])
                    shown = _rich([(cell.value[start:end], look(font)) for (start, font), (end, _) in runs])
                if shown := _linked(links.get((row, column)), shown):
                    yield (row, column), shown

    def look(index: int) -> Look:
        font = book.font_list[index] if index < len(book.font_list) else None
        return ({1: "1", 2: "-1"}.get(font.escapement, ""), bool(font.struck_out)) if font else ("", False)

    book = xlrd.open_workbook(
        file_contents=body, formatting_info=True, on_demand=True, ragged_rows=True, ignore_workbook_corruption=True
    )
    return cells


def _ods_cells(body: bytes) -> Cells:
    """OpenDocument stores each cell as it is shown, so the format is the same for every value."""
    archive, found = ZipFile(io.BytesIO(body)), dict[str, list[tuple[range, range, Shown]]]()
    rows: dict[str, int] = {}
    looks: dict[str | None, Look] = {}
    for element in _elements(archive, "content.xml", "table-row", "text-properties"):
        if element.tag.endswith("text-properties"):
            looks[_attributes(element.getparent()).get("name", "")] = look_of(_attributes(element))
            continue
        table = next(element.iterancestors("{*}table"), element)
        name, column = _attributes(table).get("name", ""), 0
        first = rows.get(name, 0)
        rows[name] = first + int(_attributes(element).get("number-rows-repeated", 1))
        for cell in element:
            about = _attributes(cell)
            columns = range(column, column := column + int(about.get("number-columns-repeated", 1)))
            own = ("", looks.get(about.get("style-name"), ("", False))[1])
            runs = [run for one in cell.findall("{*}p") for run in (*_ods_runs(one, own, looks), (" ", ("", False)))]
            text, shown = "".join(text for text, _ in runs).strip(), _rich(runs)
            if about.get("value-type") in ("float", "percentage", "currency") and re.search(r"\d", text):
                shown = shown or partial(_stored, escape(text))
            if shown := _linked(_formulas_link(about.get("formula")), shown):
                found.setdefault(name, []).append((range(first, rows[name]), columns, shown))

    def cells(sheet: str) -> Iterator[tuple[tuple[int, int], Shown]]:
        for down, across, shown in found.get(sheet, ()):
            yield from (((row, column), shown) for row in down for column in across)

    return cells


def _ods_runs(element: Any, look: Look, looks: dict[str | None, Look]) -> Iterator[tuple[str, Look]]:
    if text := element.text or " " * element.tag.endswith(("}s", "}tab", "}line-break")):
        yield text, look
    for child in element.iterchildren(etree.Element):
        about = _attributes(child)
        runs = _ods_runs(child, looks.get(about.get("style-name"), look), looks)
        yield from [(_link(about.get("href"), _html(runs)), ("", False))] if child.tag.endswith("}a") else runs
        yield from [(child.tail, look)] if child.tail else []
