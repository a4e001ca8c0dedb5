"""One decision for each box of a page, from its named features."""

from collections.abc import Collection, Mapping
from typing import NamedTuple


class Feature(NamedTuple):
    keeps: bool
    reason: str


# The first feature that a box has decides.
FEATURES = {
    "included": Feature(True, "matches one of the host's `include` selectors"),
    "excluded": Feature(False, "matches one of the host's `exclude` selectors"),
    "all there is": Feature(True, "the page would otherwise be empty"),
    "unwanted comment": Feature(False, "is a reader's comment, and noise.comments is off"),
    "heading": Feature(True, "is the page's own heading"),
    "repeat": Feature(False, "says its neighbour again"),
    "control": Feature(False, "is a dialog or a control"),
    "fact": Feature(True, "is one of the page's facts"),
    "entry": Feature(True, "is an entry of a page that mainly lists others"),
    "reference": Feature(True, "leads to another site, where other pages have teasers"),
    "label": Feature(True, "heads or labels content"),
    "template": Feature(False, "stands where the site's pages have their template"),
    "usual text": Feature(False, "says what the template says on most pages"),
    "navigation": Feature(False, "is mostly links, in an element named as navigation"),
    "unlikely": Feature(False, "is unlikely to be content on a page of this type"),
    "comment": Feature(True, "is a reader's comment"),
    "overfull": Feature(True, "holds far more text than the template has here"),
    "likely": Feature(True, "is likely content on a page of this type"),
}

# For each feature, the boxes that have it. A mapping has each box's evidence in words, in place of the reason.
Features = dict[str, Collection[int]]


def decide(features: Features, boxes: int) -> list[str]:
    """For each box, the feature that decides, or an empty string if it has none and so stays."""
    deciding = [""] * boxes
    for name in reversed(FEATURES):
        for box in features.get(name, ()):
            deciding[box] = name
    return deciding


def staying(features: Features, boxes: int) -> list[bool]:
    return [not name or FEATURES[name].keeps for name in decide(features, boxes)]


def reason_of(features: Features, name: str, box: int) -> str:
    held = features[name]
    return held[box] if isinstance(held, Mapping) else FEATURES[name].reason
