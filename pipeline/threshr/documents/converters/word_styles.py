"""What a Word file's styles say of its paragraphs, and mammoth does not: their numbers, and which are listings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from lxml import etree

from threshr.documents.converters import MONOSPACED
from threshr.documents.converters.numbering import MAX_LEVELS, Counter, Level, marker

LISTING_STYLE = "ThreshrListing"
EMPTY_LINE = "\ufdd4"  # stands in for nothing, since mammoth drops an empty paragraph
MAX_ANCESTORS = 20  # of a style
MAX_INDENT = 80
_TWIPS_PER_SPACE = 120
_ONES = {"decimalZero": "01", "lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_CODE_STYLE = re.compile(r"(?:source ?)?code(?: ?block)?|(?:html )?preformatted(?: text)?|verbatim", re.I)
_HEADING_STYLE = re.compile(r"heading ?\d?|title", re.I)


def value(element: Any, path: str, attribute: str = "val") -> str:
    """`path` and `attribute` have no namespaces, since Word has two sets of them."""
    found = element.find("/".join(name if name == "." else f"{{*}}{name}" for name in path.split("/")))
    return "" if found is None else str(found.get(f"{found.tag.partition('}')[0]}}}{attribute}", ""))


def text_run(like: Any, text: str) -> Any:
    namespace = etree.QName(like).namespace
    run = etree.Element(f"{{{namespace}}}r")
    etree.SubElement(run, f"{{{namespace}}}t").text = text
    return run


class Styles:
    def __init__(self, styles: Any, numbering: Any) -> None:
        self._styles = {value(style, ".", "styleId"): style for style in styles.iter("{*}style")}
        self._lists = {value(one, ".", "numId"): one for one in numbering.iter("{*}num")}
        self._schemes = {value(one, ".", "abstractNumId"): one for one in numbering.iter("{*}abstractNum")}
        self._known: dict[tuple[str, str, str], str] = {}

    def add_numbers(self, story: Any) -> None:
        """Lists of one scheme count together, except where one says that it starts again."""
        counters, begun = defaultdict[str, Counter](Counter), set[tuple[str, int]]()
        known: dict[str, tuple[str, list[Level], list[str]]] = {}
        for paragraph in list(story.iter("{*}p")) if self._lists else ():
            name = self._of(paragraph, "pPr/numPr/numId")
            if name not in self._lists or paragraph.find("{*}pPr/{*}rPr/{*}del") is not None:
                continue
            scheme, levels, starts = known[name] = known.get(name) or self._levels(self._lists[name])
            depth = min(max(_integer(self._of(paragraph, "pPr/numPr/ilvl")), 0), MAX_LEVELS - 1)
            if starts[depth] and (name, depth) not in begun:
                counters[scheme].restart(depth, _integer(starts[depth]))
            begun.add((name, depth))
            if (label := counters[scheme].label(levels, depth)) and _text(paragraph).strip():
                _prepend(paragraph, marker(label))

    def _levels(self, own: Any) -> tuple[str, list[Level], list[str]]:
        """A list's scheme, its levels, and the number at which it starts each again."""
        scheme = value(own, "abstractNumId")
        if scheme in self._schemes and (link := value(self._schemes[scheme], "numStyleLink")):
            scheme = value(self._lists.get(self._inherited(link, "pPr/numPr/numId"), own), "abstractNumId")
        shared = self._schemes[scheme].iter("{*}lvl") if scheme in self._schemes else ()
        levels = {_integer(value(one, ".", "ilvl")): _level(one) for one in (*shared, *own.iter("{*}lvl"))}
        starts = {_integer(value(one, ".", "ilvl")): value(one, "startOverride") for one in own.iter("{*}lvlOverride")}
        depths = range(MAX_LEVELS)
        return scheme, [levels.get(at, Level()) for at in depths], [starts.get(at, "") for at in depths]

    def mark_listings(self, story: Any) -> None:
        """Give `LISTING_STYLE` to the paragraphs in a style for code, and to those in monospaced type."""
        lengths = {paragraph: len(_text(paragraph)) for paragraph in story.iter("{*}p")}
        monospaced = {paragraph for paragraph in lengths if self._is_monospaced(paragraph)}
        if sum(map(lengths.__getitem__, monospaced)) > 0.9 * sum(lengths.values()):  # typed, as on a typewriter
            monospaced.clear()
        code = monospaced | {one for one in lengths if _CODE_STYLE.fullmatch(self._style_name(one))}
        for parent in dict.fromkeys(paragraph.getparent() for paragraph in code):
            for is_code, run in groupby(list(parent), code.__contains__):
                if is_code:
                    self._mark_listing(list(run), is_in_cell=parent.tag.endswith("}tc"))

    def _mark_listing(self, lines: list[Any], *, is_in_cell: bool) -> None:
        texts = [_text(line) for line in lines]
        indents = [_integer(value(line, "pPr/ind", "left") or value(line, "pPr/ind", "start")) for line in lines]
        margin = min((indent for indent, text in zip(indents, texts, strict=True) if text.strip()), default=0)
        is_indented = max(indents) > margin or any(text[:1].isspace() and text.strip() for text in texts)
        if not is_indented and (is_in_cell or all(text.rstrip()[-1:] in ".!?" for text in texts)):
            return  # a name in a table, or prose
        for line, text, indent in zip(lines, texts, indents, strict=True):
            namespace = etree.QName(line).namespace
            for old in line.findall("{*}pPr"):
                line.remove(old)
            line.insert(0, looks := etree.Element(f"{{{namespace}}}pPr"))
            etree.SubElement(looks, f"{{{namespace}}}pStyle", {f"{{{namespace}}}val": LISTING_STYLE})
            _prepend(line, " " * min((indent - margin) // _TWIPS_PER_SPACE, MAX_INDENT) if text else EMPTY_LINE)

    def _is_monospaced(self, paragraph: Any) -> bool:
        usual = self._inherited(value(paragraph, "pPr/pStyle"), "rPr/rFonts", "ascii")
        every = list(paragraph.iter("{*}r")) or paragraph.findall("{*}pPr")  # which has the font of an empty line
        runs = [run for run in every if _text(run).strip()] or every
        fonts = (
            value(run, "rPr/rFonts", "ascii") or self._inherited(value(run, "rPr/rStyle"), "rPr/rFonts", "ascii")
            for run in runs
        )
        if not runs or not all(MONOSPACED.search(font or usual) for font in fonts):
            return False
        is_numbered = self._of(paragraph, "pPr/numPr/numId") in self._lists
        return not is_numbered and not _HEADING_STYLE.fullmatch(self._style_name(paragraph))

    def _style_name(self, paragraph: Any) -> str:
        return self._inherited(value(paragraph, "pPr/pStyle"), "name")

    def _of(self, paragraph: Any, path: str) -> str:
        return value(paragraph, path) or self._inherited(value(paragraph, "pPr/pStyle"), path)

    def _inherited(self, style: str, path: str, attribute: str = "val") -> str:
        if (key := (style, path, attribute)) not in self._known:
            self._known[key] = next(filter(None, (value(one, path, attribute) for one in self._lineage(style))), "")
        return self._known[key]

    def _lineage(self, style: str) -> Iterator[Any]:
        for _ in range(MAX_ANCESTORS):
            if style not in self._styles:
                return
            yield self._styles[style]
            style = value(self._styles[style], "basedOn")


def _level(element: Any) -> Level:
    kind = value(element, "numFmt")
    template = "" if kind == "bullet" else value(element, "lvlText")
    template = re.sub(r"%\d", "", template) if kind == "none" else template
    return Level(template, _ONES.get(kind, "1"), _integer(value(element, "start")), value(element, "lvlRestart") != "0")


def _text(element: Any) -> str:
    parts = (one for one in element.iter("{*}t", "{*}tab") if one.getparent().tag.endswith("}r"))  # not a tab stop
    return "".join("\t" if one.tag.endswith("tab") else one.text or "" for one in parts)


def _prepend(paragraph: Any, text: str) -> None:
    paragraph.insert(int(paragraph.find("{*}pPr") is not None), text_run(paragraph, text))


def _integer(text: str) -> int:
    return int(text) if re.fullmatch(r"-?\d{1,9}", text) else 0
