"""Give tables and columns names that last: each keeps the one that it had, if its values show that it is the same."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nsmallest

from threshr.outline.slots import key_of
from threshr.outline.text import words_of
from threshr.records.cells import spelt
from threshr.records.schema import Named
from threshr.tabular.naming import unused
from threshr.tabular.readings import Style, read

MARKS = 32  # that are kept of each
MIN_SHARED = 3
MIN_KEPT = 0.6  # of its values, by a column that is the same as before
MIN_AGREEMENT = 0.9  # of two places that show one fact


@dataclass
class Unnamed:
    key: int
    name: str  # as the site calls it now
    values: Mapping[str, Sequence[str]]  # by what stays the same in a redesign, such as the title of their page
    is_labelled: bool = False
    language: str = ""
    needs_model: bool = True  # to be found at all, as a slot does

    @cached_property
    def marks(self) -> dict[int, int]:
        return {_hash(owner): _hash(_comparable(texts, self.language)) for owner, texts in self.values.items()}

    @cached_property
    def is_worded(self) -> bool:
        return all(read(text, Style(self.language)).type == "text" for texts in self.values.values() for text in texts)

    def named(self, name: str) -> Named:
        marks = tuple(owner << 24 | self.marks[owner] for owner in nsmallest(MARKS, self.marks))
        return Named(self.key, name, marks, name == self.name and not self.needs_model)

    def likeness(self, earlier: Named) -> float:
        """How many of the earlier one's values it has, if that is most of those that can be compared."""
        compared = [self.marks[mark >> 24] == mark & 0xFFFFFF for mark in earlier.marks if mark >> 24 in self.marks]
        is_same = sum(compared) >= max(MIN_SHARED, MIN_KEPT * len(compared))
        return is_same * sum(compared) + (self.key == earlier.key) / 2


def earlier_names(found: Iterable[Unnamed], earlier: Sequence[Named]) -> dict[int, tuple[float, str]]:
    """By key, the name that each had, and how sure that is."""
    best = {one.key: max(((one.likeness(old), old.name) for old in earlier), default=(0, "")) for one in found}
    return {key: pair for key, pair in best.items() if pair[0]}


def column_names(found: Sequence[Unnamed], earlier: Sequence[Named]) -> list[Named]:
    """`found` has the best source of a name first. Two share a name if no page shows them to differ."""
    before, sharing = earlier_names(found, earlier), dict[str, list[Unnamed]]()
    names: dict[int, str] = {}
    for one in sorted(found, key=lambda one: -before.get(one.key, (0, ""))[0]):
        twins = (names[held[0].key] for held in sharing.values() if _is_twin(one, held[0]))
        wanted = [*before.get(one.key, ())[1:], *twins, one.name]
        fitting = (
            name for name in map(str, wanted) if all(_agree(one, other) for other in sharing.get(spelt(name), ()))
        )
        name = next(fitting, "") or unused(one.name, sharing)
        held = sharing.setdefault(spelt(name), [])
        names[one.key] = names[held[0].key] if held else name
        held.append(one)
    return [one.named(names[one.key]) for one in found]


def _shared(one: Unnamed, other: Unnamed) -> list[int]:
    return [*one.marks.keys() & other.marks.keys()]


def _agree(one: Unnamed, other: Unnamed) -> bool:
    shared = _shared(one, other)
    return sum(one.marks[owner] == other.marks[owner] for owner in shared) >= MIN_AGREEMENT * len(shared)


def _is_twin(one: Unnamed, other: Unnamed) -> bool:
    """Whether both show the same fact. Two labels name two facts, however alike their values."""
    values = Counter(one.marks[owner] for owner in _shared(one, other))
    # Numbers and booleans may well agree by chance, unless they vary.
    is_telling = values.total() - (0 if one.is_worded else max(values.values(), default=0)) >= MIN_SHARED
    return is_telling and not (one.is_labelled and other.is_labelled) and _agree(one, other)


def _comparable(texts: Sequence[str], language: str) -> str:
    """`PT35M` and "35 minutes" are the same."""
    return " ".join(sorted(read(text, Style(language)).value or " ".join(words_of(text)) for text in texts))


def _hash(text: str) -> int:
    """24 bits, in the order of `key_of`."""
    return (key_of(text) + 2**63) >> 40
