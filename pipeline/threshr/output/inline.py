"""Write one block's text with its marks as Markdown. Crawled text is escaped, so it can never become markup."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

from threshr.records.documents import Block, Span

MAX_NESTING = 12

_INLINE_MARKUP = re.compile(r"[\\`*\[\]<|~]|&(?=#?\w+;|#?\w*\Z)|(?<![^\W_])_|_(?![^\W_])")
_LINE_MARKUP = re.compile(r"^(?:[#>+=:-]|\d+[.)](?!\S))", re.M)
_LIKE_A_FORMULA = re.compile(r"\S\$(?!\d)")
_UNSAFE_IN_ADDRESS = re.compile(r"""[^\x21-\x7e]|[<>()\\|`"$]|&(?=#?\w+;)""")
# What would be HTML, a link or code to a renderer that knows no formulas. TeX ignores the spaces.
_SAFE_TEX = {"<": "< ", "](": "] (", "][": "] [", "[^": "[ ^", "`": "'", "$": r"\$", "*": r"\ast ", "]:": "] :"}
_UNSAFE_IN_TEX = re.compile(r"\\[$`]|<(?! )|\][(\[:]|\[\^|[`$*]")
_DELIMITERS = {"strong": ("**", "strong"), "emphasis": ("*", "em"), "struck": ("~~", "del")}
_ATOMS = ("code", "formula", "display", "image", "task", "sign", "note")
# Of marks on the same words, which goes outside.
_ORDER = ("link", "struck", "strong", "emphasis", "sup", "sub", "note", "code", "display", "formula", "image")


@dataclass(frozen=True, slots=True)
class Style:
    links: bool = True
    images: bool = True


@dataclass(slots=True)
class _Node:
    span: Span
    inner: list["_Node"] = field(default_factory=list)


def escape(text: str) -> str:
    return _INLINE_MARKUP.sub(r"\\\g<0>", text)


def inline(block: Block, style: Style, notes: Mapping[str, str], *, in_cell: bool = False) -> str:
    """`notes` has the label of each footnote that is written too, by its address. Lines end in a bare line feed."""
    writer = _Writer(block, style, notes, in_cell)
    text = writer.sequence(_tree(block, style), frozenset(), " ", " ")
    lines = "\n".join(line for one in text.split("\n") if (line := one.strip()))
    return (
        lines if in_cell or block.level else _LINE_MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", lines)
    )


def _tree(block: Block, style: Style) -> _Node:
    """Nest the marks. One that crosses another is left out, and two of a kind that touch become one."""
    unwanted = {"language", *["link"] * (not style.links), *["image"] * (not style.images)}
    spans = [span for span in block.spans if span.kind not in unwanted and 0 <= span.start <= span.end]
    root = _Node(Span(0, len(block.text), "language"))
    path = [root]
    for span in sorted(_with_empty_links_joined(spans), key=_outer_first):
        while len(path) > 1 and (span.start >= path[-1].span.end or path[-1].span.start == path[-1].span.end):
            path.pop()
        if span.end <= path[-1].span.end and len(path) <= MAX_NESTING:
            siblings = path[-1].inner
            last = siblings[-1].span if siblings else root.span
            if span.kind in _DELIMITERS and (last.kind, last.end) == (span.kind, span.start):
                siblings[-1].span = Span(last.start, span.end, span.kind)
            else:
                siblings.append(_Node(span))
            path.append(siblings[-1])
    return root


def _with_empty_links_joined(spans: list[Span]) -> list[Span]:
    """A link around nothing but an image comes right after it, and becomes a part of it."""
    joined: list[Span] = []
    for span in spans:
        if span.kind != "link" or span.start < span.end:
            joined.append(span)
        elif joined and joined[-1].kind == "image" and joined[-1].end == span.start:
            image = joined.pop()
            joined.append(Span(image.start, image.end, "image", f"{image.target}\0{span.target}", image.alt))
    return joined


def _outer_first(span: Span) -> tuple[int, bool, int, int]:
    return span.start, span.start < span.end, -span.end, _ORDER.index(span.kind) if span.kind in _ORDER else len(_ORDER)


class _Writer:
    def __init__(self, block: Block, style: Style, notes: Mapping[str, str], in_cell: bool) -> None:
        self.text, self.style, self.notes, self.in_cell = block.text, style, notes, in_cell
        has_formula = any(span.kind in ("formula", "display") for span in block.spans)
        # GitHub reads `$x$` as a formula, but not two prices.
        self.escapes_dollars = has_formula or (
            self.text.count("$") > 1 and bool(_LIKE_A_FORMULA.search(self.text, self.text.index("$")))
        )

    def plain(self, start: int, end: int) -> str:
        text = escape(self.text[start:end])
        return text.replace("$", r"\$") if self.escapes_dollars else text

    def sequence(self, node: _Node, around: frozenset[str], before: str, after: str) -> str:
        """Write a mark's content. `before` and `after` are the characters that will stand beside it."""
        parts, at = [before], node.span.start
        for number, child in enumerate(node.inner):
            if between := self.plain(at, child.span.start):
                parts.append(between)
            at = child.span.end
            is_last = number + 1 == len(node.inner)
            touches = not is_last and node.inner[number + 1].span.start == at
            following = "*" if touches else self.text[at] if at < node.span.end else after
            written = self.mark(child, around, parts[-1][-1], following)
            if written.startswith("[") and len(parts) > 1 and parts[-1].endswith("!"):
                parts[-1] = parts[-1][:-1] + r"\!"
            parts += [written] if written else []
        return "".join(parts[1:]) + self.plain(at, node.span.end)

    def mark(self, node: _Node, around: frozenset[str], before: str, after: str) -> str:
        span, kind = node.span, node.span.kind
        if kind == "note" and (label := self.notes.get(span.target)) and "link" not in around:
            return f"[^{label}]" + "<!-- -->" * (after in "(:")
        if kind == "note":
            kind = "link"
        if kind in around or (kind == "link" and not self.style.links):
            return self.sequence(node, around, before, after)
        if kind in _ATOMS:
            return self.atom(node, around, before, after)
        if kind == "link":
            return f"[{self.sequence(node, around | {kind}, '[', ']')}]({address(span.target)})"
        delimiter, tag = _DELIMITERS.get(kind, ("", kind))
        inner = self.sequence(node, around | {kind}, delimiter[:1] or ">", delimiter[:1] or "<")
        is_nested = delimiter[:1] == "*" and not around.isdisjoint(("strong", "emphasis"))
        if not inner.strip():
            return inner
        if delimiter and _can_delimit(before, inner[0], is_nested) and _can_delimit(after, inner[-1], is_nested):
            return f"{delimiter}{inner}{delimiter}"
        return f"<{tag}>{inner}</{tag}>"

    def atom(self, node: _Node, around: frozenset[str], before: str, after: str) -> str:
        span = node.span
        text = self.text[span.start : span.end].replace("\n", " ")
        if span.kind == "sign":
            return ""
        if span.kind == "task":
            return text if span.start == 0 and after == " " and not around else escape(text)
        if span.kind == "image":
            source, _, target = span.target.partition("\0")
            image = f"![{escape(span.alt)}]({address(source)})"
            image = f"[{image}]({address(target)})" if target and "link" not in around else image
            if span.start < span.end or not self.text:
                return image if self.text or before == " " else f" {image}"
            return " " * (not before.isspace()) + image + " " * (span.end < len(self.text) and not after.isspace())
        if span.kind == "code":
            links = {inner.span.target for inner in _all(node) if inner.span.kind == "link"}
            if len(links) == 1 and "link" not in around:
                return f"[{self.code(text, '[')}]({address(links.pop())})"
            return self.code(text, before)
        tex = _UNSAFE_IN_TEX.sub(lambda found: _SAFE_TEX.get(found[0], found[0].replace("`", "'")), span.target.strip())
        tex = re.sub(r"\\?\|", lambda bar: r"\vert " if len(bar[0]) == 1 else r"\Vert ", tex) if self.in_cell else tex
        if "link" in around:
            tex = tex.replace("[", r"\lbrack ").replace("]", r"\rbrack ")
        fence = "$$" if span.kind == "display" else "$"
        return fence + " ".join(tex.split()) + "{}" * tex.rstrip().endswith("\\") + fence

    def code(self, text: str, before: str) -> str:
        if before == "`" or (self.in_cell and "\\|" in text):
            return f"<code>{escape(text)}</code>"
        fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
        if len(fence) > 2:  # at the start of a line it could open a listing
            return f"<code>{escape(text)}</code>"
        padding = " " * ("`" in text[0] + text[-1])
        return fence + padding + (text.replace("|", r"\|") if self.in_cell else text) + padding + fence


def _all(node: _Node) -> list[_Node]:
    return [one for child in node.inner for one in (child, *_all(child))]


def _can_delimit(outside: str, inside: str, is_nested: bool) -> bool:
    """Whether a run of `*` or `~` between these two characters is sure to open or close, by CommonMark's rules."""
    if inside.isspace() or inside in "*~" or outside in "*~\\":
        return False
    if outside.isspace():
        return True
    return not is_nested and (inside.isalnum() or unicodedata.category(outside)[0] == "P")


def address(target: str) -> str:
    return _UNSAFE_IN_ADDRESS.sub(lambda found: quote(found[0], safe="", errors="replace"), target)
