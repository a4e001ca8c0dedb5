"""Judge a page's links, by their addresses, words and markup, and by the links around them.

Where credentials are sent, doubt refuses. No list has every verb, so the page is asked which links are *controls*:
buttons, icons, and labels that each row repeats. A control is followed only if its words are known to read. A link
whose label differs from row to row is a record's *name*, and is followed whatever words it has.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from threshr.records.documents import ANONYMOUS, Document, Link
from threshr.records.harm import Verdict
from threshr.urls.harm.addresses import (
    MANUALS,
    TOOLS,
    WRITINGS,
    Address,
    Certainty,
    Part,
    address_of,
    command_certainty,
)
from threshr.urls.harm.words import (
    BUYS,
    COMMANDS,
    DESTROYS,
    LOG_OUTS,
    NOUN_COMMANDS,
    READS,
    THINGS,
    VOTES,
    Meaning,
    is_known_noun,
    looks_like_noun,
    looks_like_order,
    meaning_of,
    opens_with,
    without_fillers,
    words_of,
)

_MIN_PHRASE_WORDS = 3  # that describe a page, where fewer may be an order
_MIN_SIBLINGS = 2
_SLOT_DEPTH = 3
_ATTRIBUTE = re.compile(r"(?:^| )([\w:@.-]+)=")
_METHODS = re.compile(r"data-(?:\w+-)?method=(?:post|put|patch|delete)\b|hx-(?:post|put|patch|delete)=", re.IGNORECASE)
_CONFIRMS = re.compile(r"confirm(?!ed)|are you sure", re.IGNORECASE)
_BUTTON = re.compile(r"(?<![a-z])(?:btn|button)|btn(?![a-z])|modal", re.IGNORECASE)
_TOOLTIPS = ("aria-label", "title", "data-title", "data-original-title", "data-bs-title", "data-tooltip")
_ORDERS = (Meaning.CHANGE, Meaning.MAYBE_CHANGE)


def judge_links(document: Document, has_credentials: Callable[[str], bool]) -> dict[str, Verdict]:
    """The verdict on each URL that the document links to."""
    if document.kind != "page":  # a sitemap or a feed lists pages
        return {link.url: Verdict.VOUCHED_FOR for link in document.links if has_credentials(link.url)}
    page = _Page(document)
    verdicts: dict[str, Verdict] = {}
    unworded: dict[str, Verdict] = {}  # an icon beside a label says nothing against the label
    for link in document.links:
        if link.url != document.url:
            verdict = _for_anyone(link.url, link.anchor, link.hints)
            if verdict < Verdict.VERB and has_credentials(link.url):
                verdict = page.judge(link, verdict)
            found = verdicts if link.anchor else unworded
            found[link.url] = max(verdict, found.get(link.url, verdict))
    return unworded | verdicts


@lru_cache(maxsize=8192)  # a template's links are on every page
def _for_anyone(url: str, anchor: str, hints: str) -> Verdict:
    words, certainty = without_fillers(words_of(anchor)), command_certainty(url)
    if certainty is Certainty.YES:
        return Verdict.VERB
    if certainty is Certainty.UNLESS_DESCRIBED:
        is_described = len(words) >= _MIN_PHRASE_WORDS and meaning_of(anchor) not in _ORDERS
        return Verdict.NO_SIGN if is_described else Verdict.MARKED
    if hints and (_METHODS.search(hints) or "data-confirm=" in hints):
        return Verdict.MARKED
    said, classes = "".join(words), _classes(hints) if hints else ()
    if (said in DESTROYS or said in NOUN_COMMANDS) and address_of(url).tokens:
        return Verdict.ORDER
    if said not in COMMANDS and COMMANDS.isdisjoint(classes):
        return Verdict.NO_SIGN
    address = address_of(url)
    # A file, or a path that spells out the same words, is a page about the command.
    if not address.pairs and (address.is_file or (said and address.path and said in address.path[-1].name)):
        return Verdict.NO_SIGN
    # "Add to cart" often leads only to the product, and then another link does too.
    return Verdict.LOG_OUT if said in LOG_OUTS and "onclick=" not in hints else Verdict.MARKED


@lru_cache(maxsize=1024)
def _classes(hints: str) -> frozenset[str]:
    names = " ".join(_attributes(hints).get(name, "") for name in ("class", "id", "data-action"))
    return frozenset(re.sub("(?:button|btn|link)$", "", "".join(words_of(name))) for name in names.split())


def _attributes(hints: str) -> dict[str, str]:
    pieces = _ATTRIBUTE.split(hints)
    return dict(zip(pieces[1::2], pieces[2::2], strict=True))


@dataclass
class _Link:
    """A link to a host with credentials, with what it shows."""

    link: Link
    slot: tuple[str, ...]  # the tags around it, from the inside out

    def __post_init__(self) -> None:
        self.address, self.attributes = address_of(self.link.url), _attributes(self.link.hints)
        self.tooltip = next(filter(None, map(self.attributes.get, _TOOLTIPS)), "")
        anchor = self.link.anchor
        self.label = anchor if words_of(anchor) or meaning_of(anchor) is Meaning.READ else self.tooltip
        self.words = words_of(self.label)
        self.identity = self.label or anchor or self.attributes.get("icon", "")  # a thumbnail is its record's own
        self.meaning = meaning_of(self.label) if self.label else self._icon_meaning()

    def _icon_meaning(self) -> Meaning:
        icon = words_of(self.attributes.get("icon", ""))
        is_eye = any(opens_with(icon[at:], READS) for at in range(len(icon))) and not {"slash", "off"} & set(icon)
        return Meaning.READ if is_eye and self.address.is_for_reading else Meaning.UNKNOWN

    @property
    def asks_to_confirm(self) -> bool:
        said = (f"{name} {value}" for name, value in self.attributes.items() if name not in (*_TOOLTIPS, "icon"))
        return any(map(_CONFIRMS.search, said))

    @property
    def withheld_tokens(self) -> frozenset[str]:
        query = self.attributes.get("query")
        return Address(f"http://host/?{query}").tokens if query else frozenset()

    @property
    def is_button(self) -> bool:
        looks = " ".join(self.attributes.get(name, "") for name in ("class", "role", "data-toggle", "data-bs-toggle"))
        is_named = not (DESTROYS | VOTES | BUYS).isdisjoint((*words_of(looks), *_classes(self.link.hints)))
        return bool(_BUTTON.search(looks)) or is_named or "button" in self.attributes

    @cached_property
    def shape(self) -> Hashable:
        """Its address without the record."""
        address = self.address
        return tuple("" if part.is_id or part.raw in address.tokens else part.text for part in address.parts)

    @cached_property
    def slug(self) -> Part | None:
        """The last part of its address, if that spells out its label."""
        last = next((part for part in reversed(self.address.parts) if part.words and part.text), None)
        label = "".join(word for word in self.words if not word.isdecimal())
        return last if last and label and (last.name in label or label in last.name) else None

    @cached_property
    def folder(self) -> Hashable:
        """Its address without the record and the slug."""
        return tuple("" if part.is_id or part is self.slug else part.text for part in self.address.parts)


class _Page:
    """Each index is built when it is first needed, so that a page without credentials costs nothing."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def judge(self, link: Link, for_anyone: Verdict) -> Verdict:
        one = self._links[id(link)]
        address = one.address
        if one.asks_to_confirm:
            return Verdict.CONFIRMATION
        if for_anyone.refuses:
            return max(for_anyone, Verdict.ORDER) if not _METHODS.search(link.hints) else Verdict.BUTTON
        if self._is_document(one):
            return Verdict.VOUCHED_FOR
        is_name, reads = self._is_name(one), one.meaning is Meaning.READ
        if self._has_verb(one, is_name):
            return Verdict.VERB
        if is_name or reads:
            return Verdict.VOUCHED_FOR
        if self._is_order(one):
            return Verdict.ORDER
        if (address.tokens | one.withheld_tokens) - self._own.tokens:
            return Verdict.TOKEN
        if address.is_record or (address.is_for_reading and not one.is_button):
            return Verdict.VOUCHED_FOR
        if self._is_unknown_control(one):
            return Verdict.BUTTON
        # Where an address has room for a command, a link that is merely plain does not overrule one that shows it.
        has_room = address.pairs or address.ids or any(map(address.follows_record, range(len(address.steps))))
        return Verdict.NO_SIGN if has_room and not address.changes() else Verdict.VOUCHED_FOR

    def _has_verb(self, one: _Link, is_name: bool) -> bool:
        address, own = one.address, self._own.path
        shared = next((at for at, pair in enumerate(zip(address.path, own, strict=False)) if pair[0] != pair[1]), None)
        # The folders that this page lies in did no harm, and nor does the title of a record.
        innocent = {part.text for part in address.path[:-1][: len(own) if shared is None else shared]} | self._titles
        is_plain = bool(one.words) and one.meaning not in _ORDERS and not self._is_control(one)
        # A verb that no id follows may be a folder's name, as in /register/members.
        folders = {part for part, after in pairwise(address.path) if after.words and after.name != "id"}
        for part in address.changes():
            is_folder = part in folders and not address.pairs and not part.has_verb(DESTROYS)
            if part.text not in innocent and not (is_folder and is_plain):
                return True
        # Some programs show a record only in its editor.
        shows_record = is_name or one.meaning is Meaning.READ or (is_plain and not one.slug)
        if not shows_record and any(part.text not in innocent for part in address.editors()):
            return True
        is_explained = is_name or one.meaning is Meaning.READ or self._is_noun(one)
        return not is_explained and any(part.text not in innocent for part in address.possible_changes())

    def _is_order(self, one: _Link) -> bool:
        if one.meaning is Meaning.MAYBE_CHANGE and len(one.words) == 1 and one.words[0] in THINGS:
            return bool(one.address.ids or one.address.tokens or one.is_button)  # or else a section, as "Archive" is
        if one.meaning in _ORDERS or one.address.is_record:
            return one.meaning in _ORDERS
        may_act = one.address.pairs or one.address.ids or any(part.name in TOOLS for part in one.address.path)
        is_worded_so = not self._is_noun(one) and looks_like_order(one.label, self._document.declared_language)
        return meaning_of(one.tooltip) is Meaning.CHANGE or (bool(may_act) and is_worded_so)

    def _is_noun(self, one: _Link) -> bool:
        return one.meaning is Meaning.UNKNOWN and bool(one.words) and is_known_noun(one.words)

    def _is_unknown_control(self, one: _Link) -> bool:
        address = one.address
        if self._is_noun(one) or (address.names_a_list and not address.ids and not address.pairs):
            return False
        if one.is_button or not one.words or (one.attributes.get("icon") and self._is_repeated(one)):
            return one.link.kind == "link" and bool(address.parts)
        if not self._is_control(one) or any(map(str.isdecimal, one.words)):  # a count, a date or a version
            return False
        return not address.names_a_list and not looks_like_noun(one.words, self._document.declared_language)

    def _is_control(self, one: _Link) -> bool:
        if one.is_button or self._is_repeated(one):
            return True
        if len(one.words) > _MIN_PHRASE_WORDS or not (record := self._record_of(one)):
            return False
        company = self._by_record[record]
        has_order = self._has_order[record]
        if record == self._own_record:  # a row of tabs has no order among them
            return has_order or len(company) <= _MIN_SIBLINGS
        return has_order and company[0].link.url != one.link.url  # the first is the record's name

    def _is_repeated(self, one: _Link) -> bool:
        """Whether other rows have the same label, each with a target of its own."""
        return len(self._targets[one.slot, one.identity]) > 1 and not self._labels_vary[one.slot, one.shape]

    def _is_name(self, one: _Link) -> bool:
        if one.is_button or self._is_repeated(one):
            return False
        if one.slug and one.slug.text in self._titles:
            return True
        is_in_column = self._labels_vary[one.slot, one.shape]
        if one.meaning is Meaning.CHANGE:  # as the ticket "Replace the toner" is
            is_phrase = len(one.words) >= _MIN_PHRASE_WORDS
            return (is_in_column and (is_phrase or one.address.is_record)) or (is_phrase and one.address.is_record)
        return is_in_column or (one.address.is_record and len(one.words) > 1)

    def _is_document(self, one: _Link) -> bool:
        """A plain file, or a page of a manual that its link describes."""
        address, folders = one.address, [part.name for part in one.address.path[:-1]]
        if address.pairs or address.ids:
            return False
        if not MANUALS.isdisjoint(folders) and not self._is_control(one):
            return address.is_file or (len(one.words) >= _MIN_PHRASE_WORDS and one.meaning not in _ORDERS)
        # Some programs end every address in .html.
        may_act = self._is_control(one) or address.follows_record(len(folders)) or not TOOLS.isdisjoint(folders)
        return address.is_file and not may_act and DESTROYS.isdisjoint(folders)

    def _record_of(self, one: _Link) -> Hashable:
        """The ids in its address, or else this page's own path if it only adds a word to that."""
        if one.address.ids:
            return one.address.ids
        own = self._own
        is_child = one.address.path[:-1] == own.path and own.follows_record(len(own.path))
        return self._own_record if is_child else None

    @cached_property
    def _own(self) -> Address:
        return address_of(self._document.url)

    @cached_property
    def _own_record(self) -> Hashable:
        return self._own.ids or self._document.url

    @cached_property
    def _links(self) -> dict[int, _Link]:
        return {id(link): _Link(link, self._slot_of(link)) for link in self._document.links}

    def _slot_of(self, link: Link) -> tuple[str, ...]:
        boxes, at, tags = self._document.boxes, link.box, list[str]()
        while 0 <= at < len(boxes) and len(tags) < _SLOT_DEPTH:
            tags += [boxes[at].tag] if boxes[at].tag != ANONYMOUS else []
            at = boxes[at].parent
        return tuple(tags)

    def _grouped(self, key: Callable[[_Link], Hashable]) -> dict[Hashable, list[_Link]]:
        groups: dict[Hashable, list[_Link]] = defaultdict(list)
        for one in self._links.values():
            groups[key(one)].append(one)
        return groups

    @cached_property
    def _targets(self) -> dict[Hashable, set[str]]:
        groups = self._grouped(lambda one: (one.slot, one.identity))
        return {key: {one.link.url for one in group} for key, group in groups.items()}

    @cached_property
    def _labels_vary(self) -> dict[Hashable, bool]:
        """For each column of links that differ only in their record: whether most have a label of their own."""
        varies = {}
        for key, group in self._grouped(lambda one: (one.slot, one.shape)).items():
            labels = {one.link.url: one for one in reversed(group)}.values()
            # "Suspend Ann" and "Suspend Bob" are one label.
            own = {one.words[0] if one.meaning in _ORDERS and one.words else one.identity for one in labels}
            orders = sum(one.meaning is Meaning.CHANGE for one in labels)
            is_mostly_orders = orders * 2 > len(labels) and not group[0].address.is_record
            varies[key] = len(own) >= _MIN_SIBLINGS and len(own) * 2 > len(labels) and not is_mostly_orders
        return varies

    @cached_property
    def _by_record(self) -> dict[Hashable, list[_Link]]:
        return self._grouped(self._record_of)

    @cached_property
    def _has_order(self) -> dict[Hashable, bool]:
        return {key: any(one.meaning is Meaning.CHANGE for one in group) for key, group in self._by_record.items()}

    @cached_property
    def _titles(self) -> set[str]:
        """The slugs that are titles of records, though they may read as orders: `/wiki/Reset_your_password`."""
        titles = set()
        for group in self._grouped(lambda one: one.slug and (one.slot, one.folder)).values():
            plain = [one for one in group if not one.is_button and not self._is_repeated(one)]
            others = [one for one in plain if one.meaning is not Meaning.CHANGE and not one.address.changes()]
            records = Counter(one.address.ids for one in plain)
            is_list = len(others) >= _MIN_SIBLINGS and len(others) * 2 >= len(plain)
            are_phrases = sum(len(one.words) > 1 for one in others) * 2 > len(others)
            for one in plain:
                is_in_list = is_list and (not one.address.ids or records[one.address.ids] == 1)
                if one.slug and _may_be_title(one, one.slug, is_in_list, are_phrases):
                    titles.add(one.slug.text)
        return titles


def _may_be_title(one: _Link, slug: Part, is_in_list: bool, are_phrases: bool) -> bool:
    """A menu of tools is a list of slugs too, so outside a manual or a wiki it takes more."""
    path = one.address.path
    folders = [part.name for part in path if part is not slug]
    if slug not in path or one.address.tokens or not TOOLS.isdisjoint(folders[-1:]):
        return False
    is_in_manual, is_phrase = not MANUALS.isdisjoint(folders), len(one.words) >= _MIN_PHRASE_WORDS
    if len(slug.words) == 1:  # such as a manual's chapter "Install"
        return is_in_manual and is_in_list and not one.address.ids and slug.name not in DESTROYS
    if not (MANUALS | WRITINGS).isdisjoint(folders[-1:]) or one.address.is_dated or (is_in_manual and is_in_list):
        return True
    is_among_records = TOOLS.isdisjoint(folders) or any(part.is_collection for part in path[:-1])
    is_among_titles = is_in_list and are_phrases and is_among_records and "nav" not in one.slot
    return is_among_titles and (is_phrase or one.meaning is not Meaning.CHANGE)
