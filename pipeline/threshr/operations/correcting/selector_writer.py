"""Write CSS selectors for some blocks of a page: for no others on it, and for the same slot on its host's other pages.

A selector is a path of steps up to a well-named element. It gains steps, names and at last positions, for as long as
the page's own tree gives it a rival.
"""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from selectolax.lexbor import LexborNode

from threshr.documents.elements import Elements
from threshr.documents.selectors import OWN_TEXT, select
from threshr.records.documents import ANONYMOUS, Document

MAX_NAME_CHARS = 80
STEP_CLASSES = 2
NAMED_STEPS = 2  # in a path that has no id
MAX_SORTS = 5  # of siblings. With more, their tags alone tell them apart

_LANDMARKS = ("main", "nav", "header", "footer", "aside", "article")
_ASCII_WORD = re.compile(r"[^ \t\n\r\f]+")
_TO_ESCAPE = re.compile(r"^\d|(?<=^-)\d|^-$|[^\w-]")


@dataclass
class _Step:
    node: LexborNode
    names: tuple[str, ...]  # as `#id` and `.class`
    position: str = ""

    def __str__(self) -> str:
        names = (name[0] + _escaped(name[1:]) for name in self.names)
        return "".join([_escaped(self.node.tag or ""), *names, self.position])

    @property
    def has_id(self) -> bool:
        return any(name[0] == "#" for name in self.names)

    def fits(self, other: LexborNode) -> bool:
        return other.tag == self.node.tag and set(self.names) <= set(_names_of(other))


class SelectorWriter:
    def __init__(self, document: Document, peers: Sequence[Document], slot_names: Container[str]) -> None:
        """Other pages of the host, and the names in its template, show which names are one page's, as `post-123` is."""
        self._slot_names = slot_names
        self._boxes, self._blocks = document.boxes, document.blocks
        elements: Elements = document.elements
        self._nodes = elements.of_boxes
        self._box_of = {node.mem_id: box for node, box in zip(self._nodes[::-1], self._boxes[::-1], strict=True)}
        self._usage = Counter(
            pair
            for peer in peers
            for pair in {(box.tag, name) for box in peer.boxes for name in _names(box.id, box.classes)}
        )
        self._places: dict[tuple[int, str | None], dict[int, int]] = {}
        self.matches = cache(lambda selector: {node.mem_id: node for node in select(elements.tree, selector)})

    def blocks_matched(self, selector: str) -> set[int]:
        boxes = filter(None, map(self._box_of.get, self.matches(selector)))
        return {at for box in boxes for at in range(box.start, box.end)}

    def covering(self, blocks: range) -> list[str] | None:
        """None if the page's markup allows none."""
        selectors: list[str] = []
        for nodes, suffix, is_by_tag in self._sorts(blocks):
            selector = self._selector(nodes, blocks, is_by_tag=is_by_tag)
            if selector is None:
                return None
            selectors.append(selector + suffix)
        return list(dict.fromkeys(selectors))

    def _sorts(self, blocks: range) -> Iterator[tuple[list[LexborNode], str, bool]]:
        """The elements that hold just these blocks, in groups of like siblings."""
        families: dict[int, list[LexborNode]] = {}
        loose: dict[int, LexborNode] = {}
        for index in self._holders(blocks):
            node = self._nodes[index]
            if self._boxes[index].tag == ANONYMOUS:
                loose[node.mem_id] = node
            else:
                families.setdefault(node.parent.mem_id if node.parent else 0, []).append(node)
        yield from (([node], OWN_TEXT, False) for node in loose.values())
        for family in families.values():
            sorts = [(node.tag, self._usual_names(node)) for node in family]
            is_by_tag = len(set(sorts)) > MAX_SORTS
            groups: dict[object, list[LexborNode]] = {}
            for node, sort in zip(family, sorts, strict=True):
                groups.setdefault(node.tag if is_by_tag else sort, []).append(node)
            yield from ((nodes, "", is_by_tag) for nodes in groups.values())

    def _holders(self, blocks: range) -> Iterator[int]:
        """Of boxes around the same blocks, the innermost with a name. A single block is its own."""
        boxes, at = self._boxes, blocks.start
        while at < blocks.stop:
            around = [self._blocks[at].box]
            while len(blocks) > 1 and (parent := boxes[around[-1]].parent) >= 0:
                if boxes[parent].start < blocks.start or boxes[parent].end > blocks.stop:
                    break
                around.append(parent)
            outer = boxes[around[-1]]
            alike = (one for one in around if (boxes[one].start, boxes[one].end) == (outer.start, outer.end))
            named = (one for one in alike if boxes[one].tag != ANONYMOUS and self._usual_names(self._nodes[one]))
            yield next(named, around[-1])
            at = max(outer.end, at + 1)

    def _selector(self, nodes: list[LexborNode], blocks: range, *, is_by_tag: bool) -> str | None:
        path = list(self._upwards(nodes[0]))
        steps = [_Step(node, self._usual_names(node)) for node in path]
        if is_by_tag:
            steps[0].names = ()
        length, own = _first_length(steps), {node.mem_id for node in nodes}
        while length:
            selector = " > ".join(map(str, reversed(steps[:length])))
            matched = self.matches(selector)
            rivals = (node for key, node in matched.items() if key not in own and self._is_rival(node, blocks))
            if (rival := next(rivals, None)) is None:
                return selector if own <= matched.keys() else None
            length = self._narrowed(steps, length, nodes, rival)
        return None

    def _is_rival(self, node: LexborNode, blocks: range) -> bool:
        if (box := self._box_of.get(node.mem_id)) is None:
            return bool(node.text(strip=True))  # it is hidden, or part of a sentence
        return box.start < box.end and (box.start < blocks.start or box.end > blocks.stop)

    def _narrowed(self, steps: list[_Step], length: int, nodes: list[LexborNode], rival: LexborNode) -> int:
        """Make the steps shut out the rival. Returns how many are then needed, or 0 if nothing will do."""
        level, sibling = 0, rival
        for at, (step, other) in enumerate(zip(steps, self._upwards(rival), strict=False)):
            if other.mem_id == step.node.mem_id:
                break
            if at >= length and not step.fits(other):
                return at + 1
            level, sibling = at, other
        step, group = steps[level], nodes if level == 0 else [steps[level].node]
        # A name with digits is likely to be one page's, which does no harm where it names the block itself.
        spare = (name for name in _names_of(step.node) if name not in (*step.names, *_names_of(sibling)))
        name = next((name for name in spare if not _has_digits(name) or (not level and name[0] == "#")), None)
        if name and len(group) == 1 and not step.has_id and level < len(steps) - 1:
            step.names = (name,) if name[0] == "#" else (*step.names, name)
        elif not step.position:
            step.position = self._position(group)
        else:
            return 0
        return max(length, min(level + 2, len(steps)))

    def _position(self, nodes: list[LexborNode]) -> str:
        """Counted from the nearer end, since what lies between the ends varies from page to page."""
        node = nodes[0]
        siblings = node.parent.iter() if node.parent else iter(nodes)
        if (key := (node.parent.mem_id if node.parent else 0, node.tag)) not in self._places:
            self._places[key] = {one.mem_id: at for at, one in enumerate((s for s in siblings if s.tag == node.tag), 1)}
        places = self._places[key]
        first, last = places[node.mem_id], places[nodes[-1].mem_id]
        is_from_end = first - 1 > len(places) - last
        if is_from_end:
            first, last = len(places) + 1 - last, len(places) + 1 - first
        nth = ":nth-last-of-type" if is_from_end else ":nth-of-type"
        if first == last:
            return f"{nth}({first})" if first > 1 else ":last-of-type" if is_from_end else ":first-of-type"
        return f"{nth}(n+{first})" * (first > 1) + f"{nth}(-n+{last})"

    def _usual_names(self, node: LexborNode) -> tuple[str, ...]:
        """Its id if other pages have it, or else its slot's classes and the commonest. A `body`'s are its page's."""
        if node.mem_id == self._nodes[0].mem_id:
            return ()
        usage = {name: self._usage[node.tag or "", name] for name in _names_of(node)}
        shared = [name for name, pages in usage.items() if pages >= (2 if _has_digits(name) else int(name[0] == "#"))]
        most = max(map(usage.__getitem__, shared), default=0)
        names = [
            one for one in usage if one in self._slot_names or (one in shared and (one[0] == "#" or usage[one] == most))
        ]
        return tuple(names[: 1 if names and names[0][0] == "#" else STEP_CLASSES])

    def _upwards(self, node: LexborNode | None) -> Iterator[LexborNode]:
        while node is not None and node.is_element_node:
            yield node
            node = None if node.mem_id == self._nodes[0].mem_id else node.parent


def _first_length(steps: Sequence[_Step]) -> int:
    named = 0
    for length, step in enumerate(steps, 1):
        named += bool(step.names) or step.node.tag in _LANDMARKS
        if named == NAMED_STEPS or step.has_id:
            return length
    return len(steps)


def _names_of(node: LexborNode) -> Iterable[str]:
    attributes = node.attributes
    return _names(attributes.get("id") or "", attributes.get("class") or "")


def _names(element_id: str, classes: str) -> list[str]:
    names = [f"#{element_id}", *(f".{name}" for name in _ASCII_WORD.findall(classes))]
    return [name for name in dict.fromkeys(names) if 1 < len(name) <= MAX_NAME_CHARS]


def _has_digits(name: str) -> bool:
    return any(map(str.isdigit, name))


def _escaped(name: str) -> str:
    """As a CSS identifier. What is no plain sign is given by its number, so that it is safe in TOML and a terminal."""

    def escape(found: re.Match[str]) -> str:
        is_sign = found[0] in "!#$%&()*+,-./;=?@[]^{|}~:"
        return f"\\{found[0]}" if is_sign else f"\\{ord(found[0]):06x}"

    return _TO_ESCAPE.sub(escape, name)
