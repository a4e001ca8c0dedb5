"""Convert an Office file's charts to tables, and its SmartArt diagrams to their text."""

import posixpath
import re
from collections.abc import Iterator
from datetime import date, timedelta
from html import escape
from typing import Any
from zipfile import ZipFile

from threshr.documents.converters import table, xml_member
from threshr.documents.converters.number_formats import formatted

_CHART = re.compile(r"xl/charts/chart\w*\.xml")
_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')
_DATE_CODE = re.compile("[dy]|mmm", re.I)
_DAY_ZERO, _LAST_DAY = date(1899, 12, 30), 2_958_465


def graphics_in(element: Any) -> list[tuple[Any, str]]:
    """Each chart or diagram within an element, with the id of the relationship that leads to its data."""
    return [
        (found, target)
        for found in element.iterfind(".//{*}graphicData/*")
        if found.tag.endswith(("}chart", "}relIds"))
        for name, target in found.attrib.items()
        if name.endswith(("}id", "}dm"))
    ]


class Graphics:
    """Those of one part of a file, such as a slide."""

    def __init__(self, archive: ZipFile, part: str) -> None:
        folder, name = posixpath.split(part)
        listed, self._archive = f"{folder}/_rels/{name}.rels", archive
        related = xml_member(archive, listed) if listed in archive.NameToInfo else ()
        self._paths = {
            one.get("Id"): posixpath.normpath(posixpath.join("/", folder, one.get("Target", ""))) for one in related
        }

    def html(self, relationship: str) -> str:
        """Each is given once."""
        path = self._paths.pop(relationship, "").lstrip("/")
        if path not in self._archive.NameToInfo:
            return ""
        root = xml_member(self._archive, path)
        return _paragraphs(root.iter("p")) if root.tag == "dataModel" else _titles(root) + _figures(root)


def workbook_charts(archive: ZipFile) -> str:
    """Their titles, and their figures unless those are the workbook's own cells."""
    html = []
    for root in (xml_member(archive, name) for name in archive.namelist() if _CHART.fullmatch(name)):
        is_foreign = root.find(".//numLit") is not None or any("[" in (one.text or "") for one in root.iter("f"))
        html.append(_titles(root) + _figures(root) if is_foreign else _titles(root))
    return "".join(html)


def _paragraphs(elements: Iterator[Any]) -> str:
    texts = ("".join(one.itertext("t", "v", with_tail=False)) for one in elements)
    return "".join(f"<p>{escape(text)}</p>" for text in texts if text.strip())


def _titles(chart: Any) -> str:
    """Its own, and its axes'."""
    return _paragraphs(text for title in chart.iter("title") for text in title.findall("tx"))


def _figures(chart: Any) -> str:
    """A row for each category, and a column for each series. Series with other categories get another table."""
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    shared = {data.get("id"): data for data in chart.iterfind("chartData/data")}  # in the kinds added in 2016
    for series in chart.iter("ser", "series"):
        data = shared.get(next((one.get("val") for one in series.iter("dataId")), None), series)
        labels = _points(next(data.iter("cat", "xVal", "strDim"), None))
        name = " ".join(one.text or "" for one in series.iterfind("tx//v"))
        if values := _points(next(data.iter("val", "yVal", "numDim"), None)):
            tables.setdefault(tuple(labels.items()), []).append((name, values))
    html = []
    for categories, columns in tables.items():
        labels, rows = dict(categories), sorted({at for _, values in columns for at in values})
        body = ([labels.get(at, ""), *(values.get(at, "") for _, values in columns)] for at in rows)
        html.append(table([["", *(name for name, _ in columns)], *body]))
    return "".join(html)


def _points(data: Any) -> dict[int, str]:
    """By their places. A category of several levels is written from the outermost in."""
    points: dict[int, str] = {}
    for point in () if data is None else data.iter("pt"):
        text, outer = "".join(point.itertext()).strip(), point.getparent()
        code = point.get("formatCode") or outer.get("formatCode") or (outer[0].tag == "formatCode" and outer[0].text)
        at = int(point.get("idx", 0))
        points[at] = f"{_shown(text, code) if code else text} {points.get(at, '')}".strip()
    return points


def _shown(text: str, code: str) -> str:
    try:
        number = float(text)
    except ValueError:  # such as #N/A
        return text
    if _DATE_CODE.search(_LITERAL.sub("", code)) and 0 < number < _LAST_DAY:
        return (_DAY_ZERO + timedelta(number)).isoformat()
    shown = formatted(code, number)
    return shown if isinstance(shown, str) else f"{number:.15g}"
