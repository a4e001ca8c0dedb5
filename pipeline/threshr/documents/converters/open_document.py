"""Convert OpenDocument texts and presentations to HTML."""

from collections.abc import Mapping
from html import escape
from typing import Any
from zipfile import ZipFile

from threshr.documents.converters import Converted, marked
from threshr.documents.converters.office import xml_member

_TAGS = {"p": "p", "list": "ul", "list-item": "li", "table": "table", "table-row": "tr"}
_SPACES = {"s": " ", "tab": " ", "line-break": "<br>"}
_SKIPPED = ("tracked-changes", "annotation", "binary-data", "note-citation")
_RISES = {"super": "1", "sub": "-1"}
_SPANS = {"colspan": "number-columns-spanned", "rowspan": "number-rows-spanned"}


def read_open_document(archive: ZipFile, type_name: str) -> Converted:
    content = xml_member(archive, "content.xml")
    styles = {one.getparent().get("name"): one for one in content.iterfind("automatic-styles/style/text-properties")}
    return Converted(type_name, _html(content.find("body"), styles))


def _html(element: Any, styles: Mapping[str, Any]) -> str:
    if element.tag in _SKIPPED or element.tag in _SPACES:
        return _SPACES.get(element.tag, "")
    inner = escape(element.text or "") + "".join(_html(child, styles) + escape(child.tail or "") for child in element)
    if element.tag == "a":
        return f'<a href="{escape(element.get("href", ""))}">{inner}</a>'
    if element.tag == "span" and (style := styles.get(element.get("style-name"))) is not None:
        rise, _, size = style.get("text-position", "").partition(" ")
        rise = "" if size == "100%" else rise  # at full size, it was only nudged into line
        return marked(inner, _RISES.get(rise, rise), is_struck=style.get("text-line-through-style", "none") != "none")
    if element.tag == "table-cell":
        spans = "".join(f' {name}="{escape(element.get(own, "1"))}"' for name, own in _SPANS.items())
        return f"<td{spans}>{inner}</td>"
    level = element.get("outline-level", "1")
    tag = f"h{level if level in set('123456') else 6}" if element.tag == "h" else _TAGS.get(element.tag)
    return f"<{tag}>{inner}</{tag}>" if tag else inner
