"""Cut a parsed page into boxes, blocks and links, in one walk."""

import re
from time import thread_time

from selectolax.lexbor import LexborHTMLParser, LexborNode

from threshr.documents import marks
from threshr.documents.anchors import anchor_of
from threshr.documents.clues import find_clues
from threshr.documents.controls import is_copy_button, link_hints, remove_heading_controls
from threshr.documents.layout import ChunkOptions, Layout
from threshr.documents.raised import is_note_mark
from threshr.documents.runs import LINE_BREAK, Run
from threshr.documents.selectors import overrides_of
from threshr.documents.signatures import is_signature
from threshr.documents.source import MAX_LABEL, MAX_SECONDS, Refused, label
from threshr.documents.unseen import struck_elements, unseen_elements
from threshr.records.documents import ANONYMOUS, MAX_SHORT, Block, BlockKind, Box, Link, Span

MAX_WALK_DEPTH = 200  # what lies deeper keeps its text and links, but not its structure

_INLINE, _BOX, _LINK, _SKIP, _BREAK, _SPACED, _FRAME, _MARKED, _STRUCK, _RAISED, _FORMULA, _IMAGE, _INPUT = range(13)
_TAGS = {
    _INLINE: "abbr acronym b bdi bdo big cite code data dfn em font i ins kbd mark mjx-assistive-mml mjx-container "
    "nobr picture q rb ruby samp slot small span strong time tspan tt u var wbr",
    _BOX: "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption "
    "figure footer form frameset h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav noframes "
    "noscript ol optgroup option p pre search section select summary table tbody td textarea tfoot th thead tr ul xmp",
    _LINK: "a area",
    _SKIP: "-comment -doctype annotation annotation-xml audio datalist desc head metadata noembed rp rt rtc source "
    "style template title video",
    _STRUCK: "del s strike",
    _RAISED: "sub sup",
    _FORMULA: "math script",
    _IMAGE: "img",
    _INPUT: "input",
    _BREAK: "br",
    _FRAME: "frame iframe",
}
_ROLES: dict[str | None, int] = {None: _SKIP} | {tag: role for role, tags in _TAGS.items() for tag in tags.split()}
_KINDS: dict[str, tuple[BlockKind, int]] = {
    **{f"h{level}": ("heading", level) for level in range(1, 7)},
    **dict.fromkeys(("pre", "xmp", "listing"), ("code", 0)),
    **dict.fromkeys(("li", "dt", "option"), ("list item", 0)),
    **dict.fromkeys(("td", "th"), ("cell", 0)),
}
_PARAGRAPH: tuple[BlockKind, int] = ("paragraph", 0)
_NOFOLLOW = {"nofollow", "ugc", "sponsored"}
_PERMALINK_SIGNS = {"¶", "#", "§", "🔗", "\uf0c1", "\u200b", "↩", "↩\ufe0e", "↩\ufe0f", "↑"}
_EMBEDS = {"embed": "src", "object": "data"}
_MEDIA_TYPES = ("image/", "audio/", "video/", "application/x-shockwave-flash")
_NOTE_REFERENCE = re.compile(r"noteref|footnote-?ref|footnote-anchor")
_FRAMING = ("header", "nav", "footer", "form", "noscript")  # images with no text beside them are no content here


class BlockChunker:
    """Cut at block elements, as a browser lays the page out."""

    def chunk(self, tree: LexborHTMLParser, options: ChunkOptions) -> Layout:
        walk = _Walk(tree, options)
        root = tree.body or tree.css_first("frameset")
        if root is not None:
            walk.box(root, "body", 0)
        return walk.layout


class ElementReader:
    """Gives the text of single elements, by the same rules."""

    def __init__(self, tree: LexborHTMLParser, options: ChunkOptions) -> None:
        self._walk = _Walk(tree, options)

    def text(self, node: LexborNode, *, only_own: bool) -> str:
        """Without its excluded parts, unless it has no others."""
        walk, first = self._walk, len(self._walk.blocks)
        walk.box(node, node.tag or "", 0)
        blocks = [one for one in walk.blocks[first:] if not only_own or walk.elements[one.box].mem_id == node.mem_id]
        shown = [block for block in blocks if walk.boxes[block.box].forced is not False]
        return " ".join(block.text for block in shown or blocks)


class _Walk:
    def __init__(self, tree: LexborHTMLParser, options: ChunkOptions) -> None:
        self.layout = Layout()
        self.boxes, self.blocks, self.links = self.layout.boxes, self.layout.blocks, self.layout.links
        self.roles = _ROLES | dict.fromkeys(marks.KINDS, _MARKED) if options.with_marks else _ROLES
        self.roles = self.roles | {tag.lower(): _SKIP for tag in options.skip_tags} if options.skip_tags else self.roles
        self.elements = self.layout.elements
        self.overrides, self.text_overrides = overrides_of(tree, options.include, options.exclude)
        self.unseen, self.struck = unseen_elements(tree) | options.unseen, struck_elements(tree) | options.struck
        self.exceptions = self.overrides.keys() | self.unseen | self.struck
        self.clues = find_clues(tree)
        self.has_tex = options.with_marks and bool(marks.TEX_SIGN.search(tree.raw_html))
        self.has_rowspan = self.is_raised = False
        self.deadline = thread_time() + MAX_SECONDS
        # The run of text that is being gathered, and its surroundings.
        self.run = Run(options.with_marks)
        self.pieces = self.run.pieces
        self.run_links: list[Link] = []
        self.link_size = self.flushes = 0
        self.link_start = -1  # the piece at which the open link began
        self.current = -1
        self.kind = _PARAGRAPH
        self.forced: bool | None = None

    def children(self, parent: LexborNode, depth: int) -> None:
        if depth > MAX_WALK_DEPTH:
            self.flatten(parent)
            return
        pieces, roles, exceptions, clues = self.pieces, self.roles, self.exceptions, self.clues
        node, inlines = parent.first_child, self.run.inlines
        while node is not None:
            tag = node.tag
            if tag == "-text":
                text = node.text_content
                if text and (pieces or not text.isspace() or self.kind[0] == "code"):
                    pieces.append(text)
            else:
                role = roles.get(tag, _SPACED)
                if clues and node.mem_id in clues:
                    self.clue(node, tag or "", role, depth + 1)
                elif exceptions and role != _SKIP and node.mem_id in exceptions:
                    self.exception(node, tag or "", role, depth + 1)
                elif role == _INLINE:
                    child = node.first_child
                    if child is not None:
                        start = len(pieces)
                        # Most hold one text and no more, and highlighted code has thousands: spare them a call.
                        if child.next is None and (text := child.text_content):
                            pieces.append(text)
                        else:
                            self.children(node, depth + 1)
                        inlines.append((start, len(pieces), node))
                elif role == _BOX:
                    self.box(node, tag or "", depth + 1)
                elif role == _LINK:
                    self.link(node, depth + 1)
                elif role != _SKIP:
                    self.other(node, tag or "", role, depth + 1)
            node = node.next

    def element(self, node: LexborNode, tag: str, role: int, depth: int) -> None:
        """What `children` does for one element."""
        if role == _BOX:
            self.box(node, tag, depth)
        elif role == _LINK:
            self.link(node, depth)
        else:
            self.other(node, tag, role, depth)

    def clue(self, node: LexborNode, tag: str, role: int, depth: int) -> None:
        """Walk an element that is a clue, and note the blocks that it lies in."""
        if role == _BOX and (self.pieces or self.run_links):
            self.flush(own=False)
        found, start = self.clues[node.mem_id], len(self.blocks)
        self.layout.clues += found
        if role != _SKIP:
            (self.exception if node.mem_id in self.exceptions else self.element)(node, tag, role, depth)
        end = len(self.blocks) + any(piece.strip(" \t\n\0") for piece in reversed(self.pieces))
        for clue in found:
            clue.start, clue.end = start, end

    def box(self, node: LexborNode, tag: str, depth: int, role: int = _BOX) -> None:
        if self.pieces or self.run_links:
            self.flush(own=False)
        boxes, blocks = self.boxes, self.blocks
        index, links_before = len(boxes), len(self.links)
        if not index & 1023 and thread_time() > self.deadline:
            raise Refused("too_slow")
        outer, outer_kind, outer_forced = self.current, self.kind, self.forced
        if self.overrides:
            self.forced = self.overrides.get(node.mem_id, outer_forced)
        box = Box(tag, "", "", outer, len(blocks), 0, 0, self.forced)
        if attributes := node.attributes:
            box.classes, box.id = attributes.get("class") or "", attributes.get("id") or ""
            box.itemprop = attributes.get("itemprop") or ""
            number = attributes.get("start" if tag == "ol" else "colspan")
            if number and number.isdecimal() and len(number) < 9:
                box.number = int(number)
            if (rows := attributes.get("rowspan")) and rows.isdecimal() and len(rows) < 6:
                box.rows, self.has_rowspan = int(rows) or 65_534, True  # 0 is all the rows that follow
        boxes.append(box)
        self.elements.append(node)
        self.current, anchor = index, ""
        if not outer_kind[1] and outer_kind[0] != "code":  # what is inside a heading or a listing is part of it
            self.kind = _KINDS.get(tag, _PARAGRAPH)
            if self.kind[1] or tag == "dt":
                anchor = anchor_of(node)
            if self.kind[1]:
                remove_heading_controls(node)
        if role in (_BOX, _SPACED):
            self.children(node, depth)
        else:
            self.element(node, tag, role, depth)
        if self.pieces or self.run_links:
            self.flush(own=len(boxes) == index + 1)
        box.end, box.stop = len(blocks), len(boxes)
        if anchor and box.start < box.end:
            blocks[box.start].anchor = anchor
        if tag == "dt" and box.start + 1 == box.end and (term := blocks[-1]).kind == "list item":
            is_overload = box.start and blocks[-2].is_signature and boxes[blocks[-2].box].parent == outer
            term.is_signature = is_signature(node, term.text, is_entry=bool(anchor or is_overload))
        if tag == "pre" and self.run.marks and (language := marks.language_of(node)):
            for block in blocks[box.start :]:
                block.spans = (Span(0, len(block.text), "language", language),)
        if box.start == box.end and links_before == len(self.links) and index:
            # An empty cell stays to hold its column, and an empty row to take its share of a cell above.
            if tag not in ("td", "th") and not (tag == "tr" and self.has_rowspan):
                del boxes[index:], self.elements[index:]
            if self.layout.pictures:
                self.rehome_pictures(index, outer, is_framing=tag in _FRAMING)
        self.current, self.kind, self.forced = outer, outer_kind, outer_forced

    def rehome_pictures(self, first_box: int, outer: int, *, is_framing: bool) -> None:
        pictures = self.layout.pictures
        at = len(pictures)
        while at and pictures[at - 1][1].box >= first_box:
            at -= 1
            if pictures[at][1].box >= len(self.boxes):
                pictures[at][1].box = outer
        if is_framing:
            del pictures[at:]

    def link(self, node: LexborNode, depth: int) -> None:
        attributes = node.attributes
        if "href" not in attributes:
            self.children(node, depth)
            return
        href = attributes["href"] or ""
        link = Link(href, box=self.current)
        leaves_page = href[:1] != "#"
        if leaves_page:
            self.links.append(link)
            self.run_links.append(link)
        pieces, start, blocks_before, outer = self.pieces, len(self.pieces), len(self.blocks), self.link_start
        self.link_start = start
        # A heading that links to itself is only a heading.
        marked = self.run.marks if leaves_page or not (self.kind[1] or href == "#") else None
        if marked:
            marked.open(start, "link", href)
        self.children(node, depth)
        self.run.inlines.append((start, len(pieces), node))
        self.link_start = outer
        is_note = False
        if len(self.blocks) == blocks_before:
            anchor = " ".join("".join(pieces[start:]).replace(LINE_BREAK, " ").split())
            self.link_size += len(anchor)
            if anchor in _PERMALINK_SIGNS and (not leaves_page or (self.kind[1] and "#" in href)):
                pieces[start:] = [""] * (len(pieces) - start)
                self.run.has_blanks = True
                self.link_size -= len(anchor)
            elif (self.is_raised or not leaves_page) and len(anchor) < 8 and is_note_mark(anchor):
                is_note = self.bracket_note(node, start, anchor) and not leaves_page
        else:  # it wraps whole blocks
            anchor = label(node.text(separator=" "))
            self.link_size += sum(map(len, pieces))
            if leaves_page:
                link.box, link.blocks = self.blocks[-1].box, len(self.blocks) - blocks_before
        if marked:
            marked.close(len(pieces), "note" if is_note else "link")
        if leaves_page:
            title = attributes.get("title")
            link.anchor = anchor[:MAX_LABEL] or _image_text(node) or label(attributes.get("alt") or title)
            if title:
                self.layout.link_titles.add(label(title))
            if rel := attributes.get("rel"):
                link.nofollow = not _NOFOLLOW.isdisjoint(rel.lower().replace(",", " ").split())
            link.hints = link_hints(node, attributes, anchor)

    def bracket_note(self, node: LexborNode, start: int, anchor: str) -> bool:
        """Keep a footnote's mark from joining the word or number before it. Return whether it is one."""
        if anchor[0] == "[":
            return True
        if not self.is_raised and not _NOTE_REFERENCE.search(" ".join(filter(None, node.attributes.values()))):
            return False
        self.pieces[start:] = [f"[{anchor}]", *[""] * (len(self.pieces) - start - 1)]
        self.run.has_blanks = True
        return True

    def other(self, node: LexborNode, tag: str, role: int, depth: int) -> None:
        run = self.run
        if role == _BREAK:
            self.pieces.append(LINE_BREAK)
        elif role in (_MARKED, _INLINE):
            self.inline(node, tag, depth)
        elif role == _IMAGE:
            run.add_image(node, is_linked=self.link_start >= 0, is_shown=self.forced is not False)
        elif role == _FORMULA:
            run.add_formula(node)
        elif role == _INPUT:
            run.add_input(node)
        elif role == _STRUCK:
            self.strike(node, tag, _INLINE, depth)
        elif role == _RAISED:
            self.raised(node, depth)
        elif role == _FRAME:
            self.frame(node, "src")
        elif tag == "button" and is_copy_button(node, self.kind[0] == "code"):
            return
        elif "-" in tag and not self.pieces and not _text_follows(node):  # a custom element outside any sentence
            self.box(node, tag, depth)
        else:
            if tag in _EMBEDS and not (node.attributes.get("type") or "").lower().startswith(_MEDIA_TYPES):
                self.frame(node, _EMBEDS[tag])
            self.pieces.append(" ")
            self.children(node, depth)
            self.pieces.append(" ")

    def inline(self, node: LexborNode, tag: str, depth: int) -> None:
        marked = self.run.marks if tag in marks.KINDS else None
        if marked:
            marked.open(len(self.pieces), marks.KINDS[tag])
        child, start = node.first_child, len(self.pieces)
        if child is not None and child.next is None and (text := child.text_content):
            self.pieces.append(text)
        else:
            self.children(node, depth)
        self.run.inlines.append((start, len(self.pieces), node))
        if marked:
            marked.close(len(self.pieces))

    def strike(self, node: LexborNode, tag: str, role: int, depth: int) -> None:
        run, is_outermost = self.run, self.run.struck_from < 0
        if is_outermost:
            run.struck_from = run.reserve()
        self.element(node, tag, role, depth)
        if is_outermost:
            run.end_struck()
            run.struck_from = -1

    def raised(self, node: LexborNode, depth: int) -> None:
        opens_link = self.link_start >= 0 and not self.run.text_from(self.link_start)
        reserved, was_raised, flushes = self.run.reserve(), self.is_raised, self.flushes
        self.is_raised = node.tag == "sup"
        self.children(node, depth)
        self.is_raised = was_raised
        if self.flushes == flushes:
            self.run.end_raised(node, reserved, is_linked=opens_link)

    def frame(self, node: LexborNode, attribute: str) -> None:
        if source := node.attributes.get(attribute):
            link = Link(source, label(node.attributes.get("title")), kind="frame", box=self.current)
            self.links.append(link)
            self.run_links.append(link)

    def exception(self, node: LexborNode, tag: str, role: int, depth: int) -> None:
        """An element that a selector names, that is hidden, or that its style strikes out."""
        if node.mem_id in self.unseen and not self.overrides.get(node.mem_id):
            for link in node.css("a[href]:not([href^='#'])"):
                attributes, anchor = link.attributes, label(link.text())
                hints = link_hints(link, attributes, anchor)
                self.links.append(Link(attributes["href"] or "", anchor, box=self.current, hints=hints))
                self.run_links.append(self.links[-1])
        elif node.mem_id not in self.overrides:
            self.strike(node, tag, role, depth)
        elif role == _BOX or self.overrides[node.mem_id]:
            self.box(node, tag, depth, role)
        else:  # the sentence around an excluded inline element stays whole
            sentence = self.pieces[:], self.run_links, self.link_size, self.link_start, self.run.struck_from
            outer_marks, self.run.marks = self.run.marks, self.run.marks and marks.Marks()
            self.pieces.clear()
            self.run_links, self.link_size, self.run.struck_from = [], 0, -1
            self.box(node, tag, depth, role)
            self.pieces[:], self.run_links, self.link_size, self.link_start, self.run.struck_from = sentence
            self.run.marks, self.run.has_blanks = outer_marks, True

    def flatten(self, parent: LexborNode) -> None:
        for node in parent.traverse(include_text=True):
            if node.tag == "-text" and (outer := node.parent) is not None:
                if outer.tag != "script" and self.roles.get(outer.tag) != _SKIP:
                    self.pieces.append(f"{node.text_content} ")
            elif node.tag == "a" and (href := node.attributes.get("href")):
                anchor = label(node.text(deep=False))
                self.links.append(Link(href, anchor, box=self.current, hints=link_hints(node, node.attributes, anchor)))

    def flush(self, own: bool) -> None:
        """End the run of text. Unless it is all that its element holds, it gets an anonymous box."""
        pieces, run = self.pieces, self.run
        if run.struck_from >= 0:
            run.end_struck()
        text = "".join(pieces)
        kind, level = self.kind
        broken = LINE_BREAK in text
        if kind == "code":
            text = text.replace(LINE_BREAK, "\n").rstrip().lstrip("\n")
        elif broken:
            lines = (" ".join(line.split()) for line in text.split(LINE_BREAK))
            text = (" " if level else "\n").join(line for line in lines if line)
        else:
            text = " ".join(text.split())
        spans = run.marks.take(pieces, text) if run.marks else ()
        if self.has_tex and kind != "code":
            spans += marks.written_formulas(text)
        if text:
            index, at = self.current, len(self.blocks)
            if not own:
                index = len(self.boxes)
                self.boxes.append(Box(ANONYMOUS, "", "", self.current, at, at + 1, index + 1, self.forced))
                self.elements.append(self.elements[self.current])
                for link in self.run_links:
                    link.box = index
            if self.text_overrides and (element := self.elements[index].mem_id) in self.text_overrides:
                self.boxes[index].forced = self.text_overrides[element]
            if self.link_start >= 0:
                self.link_size += sum(map(len, pieces[self.link_start :]))
            link_size = min(self.link_size, len(text))
            written = tuple(piece.replace(LINE_BREAK, "\n") for piece in pieces) if broken else tuple(pieces)
            inlines = run.inline_names() if len(text) <= MAX_SHORT and kind != "code" else ()
            if run.has_blanks:
                written = tuple(filter(None, written))
            block = Block(text, index, kind, level, link_size, written, "", 0, spans, inlines or (), inlines is None)
            self.blocks.append(block)
        elif spans:
            self.layout.pictures.append((len(self.blocks), Block("", self.current, spans=spans)))
        pieces.clear()
        run.inlines.clear()
        self.run_links.clear()
        self.link_size, run.has_blanks = 0, False
        self.flushes += 1
        if self.link_start > 0:
            self.link_start = 0
        if run.struck_from >= 0:
            run.struck_from = run.reserve()


def _text_follows(node: LexborNode) -> bool:
    following = node.next
    return following is not None and bool((following.text_content or "").strip())


def _image_text(link: LexborNode) -> str:
    for node in link.iter():
        if node.tag == "img":
            return label(node.attributes.get("alt"))
    return ""
