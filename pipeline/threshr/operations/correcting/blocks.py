"""The `include`, `exclude` and `title` selectors that reverse what was made of a page's blocks."""

from collections.abc import Iterator, Sequence
from itertools import islice

from threshr.documents.elements import Elements
from threshr.documents.selectors import OWN_TEXT
from threshr.documents.source import label
from threshr.noise import BlockVerdict
from threshr.noise.decision import FEATURES
from threshr.operations.correcting.correction import Correction, host_key, with_values
from threshr.operations.correcting.selector_writer import SelectorWriter
from threshr.output.wording import shortened
from threshr.pages.process import Page
from threshr.records.documents import Document
from threshr.settings import HostSettings, Settings
from threshr.settings.keys import Key

MAX_TITLES = 3  # that are offered
MAX_TITLE_CANDIDATES = 20


class BlockCorrector:
    """Each correction is tried on the page's own tree, and there is none if that fails."""

    def __init__(
        self, page: Page, verdicts: Sequence[BlockVerdict], settings: Settings, peers: Sequence[Document]
    ) -> None:
        self._page, self._document, self._settings = page, page.document, settings
        self._elements: Elements = page.document.elements
        self._own = settings.for_host(page.parsed.host)
        self._writer = SelectorWriter(page.document, peers, page.model.common_names if page.model else ())
        self._verdicts = {verdict.block: verdict for verdict in reversed(verdicts)}

    @staticmethod
    def can_correct(document: Document) -> bool:
        """Not of another format than HTML, nor if an extension has cut it into blocks."""
        return bool(document.elements and document.blocks) and len(document.elements.of_boxes) == len(document.boxes)

    def for_blocks(self, blocks: range, *, keep: bool) -> Correction | None:
        name, opposite = ("include", "exclude") if keep else ("exclude", "include")
        ours, theirs = self._own.selectors(name), self._own.selectors(opposite)
        these = "this block" if len(blocks) == 1 else f"these {len(blocks):,} blocks"

        def tried(added: Sequence[str], removed: Sequence[str]) -> Correction | None:
            added = [one for one in added if one not in ours]
            values: dict[Key, list[str]] = {self._key(name): [*ours, *added]} if added else {}
            if removed:
                values[self._key(opposite)] = [one for one in theirs if one not in removed]
            own = with_values(self._settings, values).for_host(self._page.parsed.host)
            if not values or any(self._stays(at, own) != keep for at in blocks):
                return None
            others = set[int]().union(*map(self._writer.blocks_matched, [*added, *removed])).difference(blocks)
            also = sum(self._stays(at, own) != self._verdicts[at].kept for at in others)
            return Correction.of(f"{'keep' if keep else 'cut'} {these}", values, also)

        in_the_way = [one for one in theirs if not self._writer.blocks_matched(one).isdisjoint(blocks)]
        # Where a rule has caused the verdict and does nothing else here, it is enough to take it out.
        if (undoing := tried([], in_the_way)) and not undoing.also:
            return undoing
        if (selectors := self._writer.covering(blocks)) is None:
            return undoing
        return tried(selectors, [one for one in theirs if one in selectors]) or tried(selectors, in_the_way)

    def for_title(self, at: int) -> Correction | None:
        selectors = self._writer.covering(range(at, at + 1))
        text = label(self._document.blocks[at].text)
        return self._titled(selectors[0], text) if selectors and self._elements.title(selectors[0]) == text else None

    def other_titles(self) -> list[Correction]:
        """The next likeliest names of the page, and its `<title>` as written."""
        blocks, seen = self._document.blocks, {self._page.parsed.title}

        def likeliest() -> Iterator[Correction]:
            headings = sorted((block.level, at) for at, block in enumerate(blocks) if block.level)
            places = [*(name.at for name in self._page.cleaned.outline.names), *(at for _, at in headings)]
            for at in places[:MAX_TITLE_CANDIDATES]:
                if blocks[at].text not in seen and (found := self.for_title(at)):
                    seen.add(blocks[at].text)
                    yield found

        found, written = list(islice(likeliest(), MAX_TITLES - 1)), self._elements.title("head > title")
        whole = self._titled("head > title", written) if written and written not in seen else None
        return [*found, whole] if whole else found

    def _titled(self, selector: str, text: str) -> Correction | None:
        selectors = self._own.selectors("title")
        if selectors[:1] == (selector,):
            return None
        values = {self._key("title"): [selector, *(one for one in selectors if one != selector)]}
        return Correction.of(f'title it "{shortened(text, 80)}"', values)

    def _key(self, name: str) -> Key:
        return host_key(self._settings, self._page.parsed.host, name)

    def _stays(self, at: int, own: HostSettings) -> bool:
        """As the chunker has it: the innermost match wins, and on one element, `exclude`."""
        rules = [*((one, False) for one in own.exclude), *((one, True) for one in own.include)]
        index = self._document.blocks[at].box
        places = [(index, True)]
        while index >= 0:
            places.append((index, False))
            index = self._document.boxes[index].parent
        for index, is_text in places:
            element = self._elements.of_boxes[index].mem_id
            for selector, keeps in rules:
                if selector.endswith(OWN_TEXT) == is_text and element in self._writer.matches(selector):
                    return keeps
        guessed = (name for name in self._verdicts[at].features if name not in ("included", "excluded"))
        return next((FEATURES[name].keeps for name in guessed), True)
