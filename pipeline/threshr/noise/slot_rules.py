"""Decide from their traits which slots are template.

Outside a page's body, a slot is template unless it has text of the page's own. Inside it, a slot is content unless the
layout has it regularly, and it is constant or leads elsewhere.
"""

from collections.abc import Container, Iterator

from threshr.noise.model import Role
from threshr.noise.sample import Sample
from threshr.noise.slot_traits import HEADING_TAGS, Measures, tag_of, traits_of
from threshr.outline.slots import without_opening
from threshr.outline.traits import fits

HYSTERESIS = 1.25  # limits are looser by this factor for a slot that was template before

_RELATED = "holds teasers of other pages"
_OWN = "is a dialog or a control with text of its own"
_STANDING = "is a standing sentence of the text"  # no template, and nor is anything inside it
_OUTSIDE = "has next to no text of its own, outside the content"
_AMONG_LINKS = "is a few words among fixed links"
_STAMP = "is fixed text with a stamp, such as a time, below the content"
_CONSTANT = "always says the same"
_LINKS = "is links that the template puts beside the text"
# The traits that a slot must have, or with `-` lack, and why it is template. The first rule that fits decides. With no
# reason, the slot is content, and those inside it are judged.
RULES = (
    ("section", ""),  # one of an author's sections, or of a listing's entries
    ("controls own unique several", _OWN),
    ("controls many -few-own-words", _OWN),
    ("heading", ""),
    ("main", ""),
    ("sentences in-text authors -outside", _STANDING),
    ("sentences in-text note -outside", _STANDING),
    ("sentences in-text note last", _STANDING),
    ("prose -widespread -first", ""),  # what a few pages of one sort have in common
    ("item -links", ""),
    # Too few pages have it to show that it is template, and they differ in it.
    ("-occasional long unique", ""),
    ("-occasional -constant -some-links -controls", ""),
    ("outside always own little-own few-own-words mostly-constant box last -facts", _STAMP),
    ("outside varied -constant", ""),  # a few values in many combinations, such as a flat's amenities
    ("outside regular little-own", _OUTSIDE),
    ("outside regular few-own-words some-links partly-constant", _AMONG_LINKS),
    ("outside regular few-own-words some-links first", _AMONG_LINKS),
    ("outside cards unique", ""),
    ("outside named several little-own", _OUTSIDE),
    # Inside the body, or with too much of its own to go for standing outside.
    ("-several", ""),
    ("own", ""),
    ("facts", ""),
    ("cards named last -many", _RELATED),
    ("constant box occasional first -many -label", _CONSTANT),
    ("constant box occasional last -many -label", _CONSTANT),
    ("-regular", ""),
    # Amid the content, words among links are a sentence or a signature.
    ("-first -last -outside -widespread -only-links", ""),
    ("-last -outside unique -only-links -cards", ""),
    ("inner -links", ""),
    ("many constant links named in-each -item -inner", "is the same links in each post"),
    ("many mostly-constant links first", _LINKS),
    ("many", ""),
    ("constant first", _CONSTANT),
    ("constant last", _CONSTANT),
    ("constant box", _CONSTANT),
    ("links mostly-constant", _LINKS),
    ("links always long -unique", _LINKS),
    ("links always long first frame", _LINKS),  # each section's own menu, in a sample with few pages of each
    ("links always named -first", _LINKS),
    ("links regular named last", _LINKS),
    ("opening always last", "opens with the same words, at the end of the text"),
)


def judge_slots(
    sample: Sample, measured: dict[int, Measures], before: Container[str]
) -> Iterator[tuple[int, Role, str]]:
    """The outermost slots that have a role, each with the reason in words."""
    covered: set[str] = set()
    for number, slot in measured.items():
        path, parent = sample.paths[number], sample.parents[number]
        if not number:
            continue
        if sample.paths[parent] in covered or without_opening(path) in covered:
            covered.add(path)
            continue
        alike = measured[sample.numbers[without_opening(path)]]
        traits = traits_of(path, slot, measured[parent], alike, HYSTERESIS if path in before else 1.0)
        why = next((why for wanted, why in RULES if fits(traits, wanted)), "")
        if why or tag_of(path) in HEADING_TAGS:  # a heading stays or goes whole
            covered.add(path)
        if why and why != _STANDING:
            yield number, _role(traits, why), why


def _role(traits: set[str], why: str) -> Role:
    """Cards amid the content are constant where a few listings show the same ones."""
    if why == _OWN:
        return "own"
    if why == _RELATED:
        return "related"
    changes = bool(traits & {"links", "cards"}) and "constant" not in traits
    return "teasers" if changes or fits(traits, "cards -outside") else "template"
