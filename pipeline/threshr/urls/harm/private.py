"""Judge a page's links to hosts with credentials, where doubt refuses.

No list has every verb, so the page is asked which links are *controls*: buttons, icons, and labels that each row
repeats. A control is followed only if its words are known to read. A link whose label differs from row to row is a
record's *name*, and is followed whatever words it has.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property
from itertools import pairwise

from threshr.records.documents import ANONYMOUS, Document, Link
from threshr.records.harm import Verdict
from threshr.urls.harm.addresses import (
    MANUALS,
    TOOLS,
    WRITINGS,
    Address,
    Part,
    address_of,
)
from threshr.urls.harm.shown import METHODS, MIN_PHRASE_WORDS, ORDERS, ShownLink
from threshr.urls.harm.words import (
    DESTROYS,
    THINGS,
    Meaning,
    is_known_noun,
    looks_like_noun,
    looks_like_order,
    meaning_of,
)

_MIN_SIBLINGS = 2
_SLOT_DEPTH = 3


class PrivatePage:
    """Each index is built when it is first needed, so that a page without credentials costs nothing."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def judge(self, link: Link, for_anyone: Verdict) -> Verdict:
        one = self._links[id(link)]
        address = one.address
        if one.asks_to_confirm:
            return Verdict.CONFIRMATION
        if for_anyone.refuses:
            return max(for_anyone, Verdict.ORDER) if not METHODS.search(link.hints) else Verdict.BUTTON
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

    def _has_verb(self, one: ShownLink, is_name: bool) -> bool:
        address, own = one.address, self._own.path
        shared = next((at for at, pair in enumerate(zip(address.path, own, strict=False)) if pair[0] != pair[1]), None)
        # The folders that this page lies in did no harm, and nor does the title of a record.
        innocent = {part.text for part in address.path[:-1][: len(own) if shared is None else shared]} | self._titles
        is_plain = bool(one.words) and one.meaning not in ORDERS and not self._is_control(one)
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

    def _is_order(self, one: ShownLink) -> bool:
        if one.meaning is Meaning.MAYBE_CHANGE and len(one.words) == 1 and one.words[0] in THINGS:
            return bool(one.address.ids or one.address.tokens or one.is_button)  # or else a section, as "Archive" is
        if one.meaning in ORDERS or one.address.is_record:
            return one.meaning in ORDERS
        may_act = one.address.pairs or one.address.ids or any(part.name in TOOLS for part in one.address.path)
        is_worded_so = not self._is_noun(one) and looks_like_order(one.label, self._document.declared_language)
        return meaning_of(one.tooltip) is Meaning.CHANGE or (bool(may_act) and is_worded_so)

    def _is_noun(self, one: ShownLink) -> bool:
        return one.meaning is Meaning.UNKNOWN and bool(one.words) and is_known_noun(one.words)

    def _is_unknown_control(self, one: ShownLink) -> bool:
        address = one.address
        if self._is_noun(one) or (address.names_a_list and not address.ids and not address.pairs):
            return False
        if one.is_button or not one.words or (one.attributes.get("icon") and self._is_repeated(one)):
            return one.link.kind == "link" and bool(address.parts)
        if not self._is_control(one) or any(map(str.isdecimal, one.words)):  # a count, a date or a version
            return False
        return not address.names_a_list and not looks_like_noun(one.words, self._document.declared_language)

    def _is_control(self, one: ShownLink) -> bool:
        if one.is_button or self._is_repeated(one):
            return True
        if len(one.words) > MIN_PHRASE_WORDS or not (record := self._record_of(one)):
            return False
        company = self._by_record[record]
        has_order = self._has_order[record]
        if record == self._own_record:  # a row of tabs has no order among them
            return has_order or len(company) <= _MIN_SIBLINGS
        return has_order and company[0].link.url != one.link.url  # the first is the record's name

    def _is_repeated(self, one: ShownLink) -> bool:
        """Whether other rows have the same label, each with a target of its own."""
        return len(self._targets[one.slot, one.identity]) > 1 and not self._labels_vary[one.slot, one.shape]

    def _is_name(self, one: ShownLink) -> bool:
        if one.is_button or self._is_repeated(one):
            return False
        if one.slug and one.slug.text in self._titles:
            return True
        is_in_column = self._labels_vary[one.slot, one.shape]
        if one.meaning is Meaning.CHANGE:  # as the ticket "Replace the toner" is
            is_phrase = len(one.words) >= MIN_PHRASE_WORDS
            return (is_in_column and (is_phrase or one.address.is_record)) or (is_phrase and one.address.is_record)
        return is_in_column or (one.address.is_record and len(one.words) > 1)

    def _is_document(self, one: ShownLink) -> bool:
        """A plain file, or a page of a manual that its link describes."""
        address, folders = one.address, [part.name for part in one.address.path[:-1]]
        if address.pairs or address.ids:
            return False
        if not MANUALS.isdisjoint(folders) and not self._is_control(one):
            return address.is_file or (len(one.words) >= MIN_PHRASE_WORDS and one.meaning not in ORDERS)
        # Some programs end every address in .html.
        may_act = self._is_control(one) or address.follows_record(len(folders)) or not TOOLS.isdisjoint(folders)
        return address.is_file and not may_act and DESTROYS.isdisjoint(folders)

    def _record_of(self, one: ShownLink) -> Hashable:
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
    def _links(self) -> dict[int, ShownLink]:
        return {id(link): ShownLink(link, self._slot_of(link)) for link in self._document.links}

    def _slot_of(self, link: Link) -> tuple[str, ...]:
        boxes, at, tags = self._document.boxes, link.box, list[str]()
        while 0 <= at < len(boxes) and len(tags) < _SLOT_DEPTH:
            tags += [boxes[at].tag] if boxes[at].tag != ANONYMOUS else []
            at = boxes[at].parent
        return tuple(tags)

    def _grouped(self, key: Callable[[ShownLink], Hashable]) -> dict[Hashable, list[ShownLink]]:
        groups: dict[Hashable, list[ShownLink]] = defaultdict(list)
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
            own = {one.words[0] if one.meaning in ORDERS and one.words else one.identity for one in labels}
            orders = sum(one.meaning is Meaning.CHANGE for one in labels)
            is_mostly_orders = orders * 2 > len(labels) and not group[0].address.is_record
            varies[key] = len(own) >= _MIN_SIBLINGS and len(own) * 2 > len(labels) and not is_mostly_orders
        return varies

    @cached_property
    def _by_record(self) -> dict[Hashable, list[ShownLink]]:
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


def _may_be_title(one: ShownLink, slug: Part, is_in_list: bool, are_phrases: bool) -> bool:
    """A menu of tools is a list of slugs too, so outside a manual or a wiki it takes more."""
    path = one.address.path
    folders = [part.name for part in path if part is not slug]
    if slug not in path or one.address.tokens or not TOOLS.isdisjoint(folders[-1:]):
        return False
    is_in_manual, is_phrase = not MANUALS.isdisjoint(folders), len(one.words) >= MIN_PHRASE_WORDS
    if len(slug.words) == 1:  # such as a manual's chapter "Install"
        return is_in_manual and is_in_list and not one.address.ids and slug.name not in DESTROYS
    if not (MANUALS | WRITINGS).isdisjoint(folders[-1:]) or one.address.is_dated or (is_in_manual and is_in_list):
        return True
    is_among_records = TOOLS.isdisjoint(folders) or any(part.is_collection for part in path[:-1])
    is_among_titles = is_in_list and are_phrases and is_among_records and "nav" not in one.slot
    return is_among_titles and (is_phrase or one.meaning is not Meaning.CHANGE)
