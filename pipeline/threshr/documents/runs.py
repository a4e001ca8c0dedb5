"""The run of text that the chunker is gathering, and how each inline element that is more than its text joins it."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import compress

from selectolax.lexbor import LexborNode

from threshr.documents import images, raised
from threshr.documents.formulas import tex_of
from threshr.documents.marks import Marks
from threshr.documents.source import label
from threshr.records.documents import SpanKind

LINE_BREAK = "\0"  # the parser leaves none in text
_MAX_INLINES = 60  # in a short block
_CODE_TAGS, _SPHINX_CODE = frozenset({"code", "tt", "kbd", "var", "samp"}), "span.pre"
_DELIMITED = re.compile(r"^(?:\$+|\\[(\[])\s*|\s*(?:\$+|\\[)\]])$")
_TYPED = ("text", "email", "url", "tel", "number", "date", "time", "datetime-local")
# A search box holds what was asked, a counter what would be ordered, and a key is not for an export.
_NO_VALUE = re.compile(r"^[qs]$|search|query|quantity|qty|token|secret|key|pass", re.I)


def _is_prompt(attributes: Mapping[str, str | None]) -> bool:
    """Whether a field's value is no fact of the page. Old sites put a prompt there, which a script clears."""
    return "onfocus" in attributes or bool(_NO_VALUE.search(attributes.get("name") or attributes.get("id") or ""))


@lru_cache(maxsize=4096)
def _inline_name(tag: str, classes: str | None, element_id: str | None, itemprop: str | None) -> str:
    """An id counts only without classes and digits, since most name one element."""
    names = (classes or "").split() or [name for name in (element_id or "").split() if not re.search(r"\d", name)]
    return ".".join([tag, *names])[:200] + "".join(f"[{name}]" for name in (itemprop or "").split()[:1])


class Run:
    """The pieces are the same with and without marks, so that an export cleans a page as the crawl did."""

    def __init__(self, with_marks: bool) -> None:
        self.pieces: list[str] = []
        self.inlines: list[tuple[int, int, LexborNode]] = []  # each with its range of pieces, inner ones first
        self.marks = Marks() if with_marks else None
        self.struck_from = -1  # the piece that is reserved for the opening sign
        self.has_blanks = False  # pieces that were reserved for a sign

    def text_from(self, start: int) -> str:
        return " ".join("".join(self.pieces[start:]).replace(LINE_BREAK, " ").split())

    def inline_names(self) -> tuple[str, ...] | None:
        """As `Block.inlines` has them, or None if any of the text is code."""
        if not 0 < len(self.inlines) <= _MAX_INLINES:
            return ()
        pieces = self.pieces
        names = [""] * len(pieces)
        for start, end, node in reversed(self.inlines):
            tag, own = node.tag or "", node.attributes
            name = _inline_name(tag, own.get("class"), own.get("id"), own.get("itemprop")) if own else tag
            if tag in _CODE_TAGS or name == _SPHINX_CODE:
                return None
            if start < end <= len(pieces):
                names[start:end] = [f"{names[start]} {name}" if names[start] else name] * (end - start)
        if LINE_BREAK in pieces:
            names = ["br" if piece == LINE_BREAK else name for piece, name in zip(pieces, names, strict=True)]
        return tuple(compress(names, pieces) if self.has_blanks else names)

    def reserve(self) -> int:
        """Hold a place for a sign that depends on the text to come."""
        self.has_blanks = True
        self.pieces.append("")
        return len(self.pieces) - 1

    def enclose(self, reserved: int, opening: str, closing: str, kind: SpanKind | None) -> None:
        """Put signs tightly around the text since the reserved piece. Markdown has the mark `kind` in their stead."""
        pieces = self.pieces
        worded = [at for at in range(reserved + 1, len(pieces)) if pieces[at].strip().strip(LINE_BREAK)]
        if not worded:
            return
        first, last = worded[0], worded[-1]
        before = "".join(pieces[reserved:first]) + " " * pieces[first][0].isspace()
        after = " " * pieces[last][-1].isspace() + "".join(pieces[last + 1 :])
        pieces[reserved:first] = [before + opening, *[""] * (first - reserved - 1)]
        pieces[first] = pieces[first].lstrip()
        pieces[last:] = [pieces[last].rstrip(), *[""] * (len(pieces) - last - 1), closing + after]
        if self.marks and kind:
            self.marks.add(reserved, reserved + 1, "sign")
            self.marks.add(len(pieces) - 1, len(pieces), "sign")
            self.marks.add(reserved, len(pieces), kind)

    def end_struck(self) -> None:
        self.enclose(self.struck_from, "~~", "~~", "struck")

    def end_raised(self, node: LexborNode, reserved: int, *, is_linked: bool) -> None:
        kind: SpanKind = "sup" if node.tag == "sup" else "sub"
        text, before = self.text_from(reserved), "".join(self.pieces[max(reserved - 3, 0) : reserved])[-20:]
        if not text or text[0] == "[":
            return
        if kind == "sup" and is_linked and raised.is_note_mark(text):
            self.enclose(reserved, "[", "]", None)
        elif kind == "sub" and raised.lowered_figures(text):
            self.pieces[reserved:] = [raised.lowered_figures(one.strip()) or one for one in self.pieces[reserved:]]
        else:
            after = (node.next.text_content or "") if node.next is not None else ""
            opening, closing = raised.signs_around(kind, text, before, after)
            self.enclose(reserved, opening, closing, kind if opening[:1] in ("^", "_") else None)

    def add_formula(self, node: LexborNode) -> None:
        attributes = node.attributes
        if node.tag == "math":
            self._add_tex(tex_of(node), is_display=attributes.get("display") == "block")
        elif (type_ := attributes.get("type") or "").startswith("math/tex"):
            self._add_tex(re.sub(r"%? *(?:<!\[CDATA\[|\]\]>)", "", node.text()), is_display="display" in type_)

    def add_image(self, node: LexborNode, *, is_linked: bool, is_shown: bool) -> None:
        attributes, pieces = node.attributes, self.pieces
        alt = label(attributes.get("alt"))
        if alt and images.is_formula(attributes):
            self._add_tex(_DELIMITED.sub("", attributes["alt"] or ""), is_display=alt.startswith(("\\[", "$$")))
            return
        before = "".join(pieces[-3:])[-200:].rpartition(LINE_BREAK)[2] if alt else ""
        is_words = alt and images.stands_for_words(node, attributes, alt, before, is_linked=is_linked)
        is_emoji = is_words and not any(map(str.isalnum, alt))
        pieces += [alt] if is_emoji else [" ", alt, " "] if is_words else [" "]
        if self.marks and is_shown and (address := images.address_of(node, attributes)):
            at = len(pieces) - (2 if is_words and not is_emoji else 1)
            self.marks.add(at, at + 1, "image", address, alt)

    def add_input(self, node: LexborNode) -> None:
        """A filled field is a value, and so is a checkbox that only shows a state, as in a task list."""
        attributes = node.attributes
        self.pieces.append(" ")
        if attributes.get("type", "text") in _TYPED and attributes.get("value") and not _is_prompt(attributes):
            self.pieces += [label(attributes["value"]), " "]
        if attributes.get("type") != "checkbox" or node.parent is None:
            return
        opens_item = node.parent.tag == "li" and not ("name" in attributes or "id" in attributes or self.text_from(0))
        if opens_item or ("disabled" in attributes and "name" not in attributes):
            self._add("[x]" if "checked" in attributes else "[ ]", "task")
            self.pieces.append(" ")

    def _add_tex(self, tex: str, *, is_display: bool) -> None:
        tex = " ".join(re.sub(r"(?<!\\)%.*", "", tex).split())
        self.pieces += " " * is_display
        self._add(tex, "display" if is_display else "formula", tex)
        self.pieces += " " * is_display

    def _add(self, text: str, kind: SpanKind, target: str = "") -> None:
        self.pieces.append(text or " ")
        if self.marks:
            self.marks.add(len(self.pieces) - 1, len(self.pieces), kind, target)
