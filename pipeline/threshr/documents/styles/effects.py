"""What a block of CSS declarations does to the reading of an element's text."""

from functools import lru_cache
from typing import Any

import tinycss2

from threshr.records import software

# By name, whether a rule turns it on or off. Each side of a margin or a padding is one, under its property's name.
Effects = dict[str, bool]
STRUCK, ICON, SPOKEN, OWN_BOX, CHILDREN_APART = "struck", "icon", "spoken", "own-box", "children-apart"
SIDES = ("margin-left", "margin-right", "padding-left", "padding-right")

MAX_BLOCK_CHARS = 5_000
_OFF_SCREEN_PIXELS = -999
_PIXELS_PER_EM = 16
_LAYOUTS = {"flex", "inline-flex", "grid", "inline-grid"}
_BOXES = {"block", "inline-block", "flow-root", "list-item", "table", "inline-table", "table-cell", *_LAYOUTS}
_ICON_FONT = software.role("icon-font")
_SIDE_NAMES = {
    "left": ["left"],
    "right": ["right"],
    "inline-start": ["left"],
    "inline-end": ["right"],
    "inline": ["left", "right"],
    "": ["left", "right"],
}


@lru_cache(maxsize=8192)
def effects_of(block: str) -> tuple[Effects, Effects]:
    """Those of the normal declarations, and those of the `!important` ones."""
    normal: Effects = {}
    important: Effects = {}
    values: dict[str, list[Any]] = {}
    parsed = tinycss2.parse_blocks_contents(block, skip_comments=True) if len(block) <= MAX_BLOCK_CHARS else []
    for declaration in parsed:
        if declaration.type == "declaration" and (value := _without_space(declaration.value)):
            values[declaration.lower_name] = value
            (important if declaration.important else normal).update(_effects(declaration.lower_name, value))
    if _is_out_of_sight(values):
        normal[SPOKEN] = True
    elif "static" in _keywords(values.get("position", [])) or "auto" in _keywords(values.get("clip", [])):
        normal[SPOKEN] = False
    return normal, important


def _effects(name: str, value: list[Any]) -> Effects:
    if name in ("text-decoration", "text-decoration-line"):
        return {STRUCK: "line-through" in _keywords(value)}
    if name == "display":
        keywords = _keywords(value)
        # A script will show it, and nothing says as what.
        return (
            {} if "none" in keywords else {OWN_BOX: bool(keywords & _BOXES), CHILDREN_APART: bool(keywords & _LAYOUTS)}
        )
    if name in ("font", "font-family"):
        names = " ".join(token.value for token in value if token.type in ("ident", "string", "literal"))
        return {ICON: _ICON_FONT.has_word_in(names.partition(",")[0].lower())}
    kind, _, side = name.partition("-")
    if kind not in ("margin", "padding") or side not in _SIDE_NAMES:
        return {}
    # The shorthand goes round from the top.
    lengths = [value[0], value[-1]] if side else [value[3] if len(value) > 3 else value[:2][-1], value[:2][-1]]
    return {f"{kind}-{one}": _is_positive(length) for one, length in zip(_SIDE_NAMES[side], lengths, strict=False)}


def _is_out_of_sight(values: dict[str, list[Any]]) -> bool:
    """The idioms that hide text from the eye and not from a screen reader."""

    def pixels(name: str) -> float:
        return _pixels(values[name][0]) if name in values else float("inf")

    def arguments(name: str, function: str) -> list[float]:
        calls = [token for token in values.get(name, []) if token.type == "function" and token.lower_name == function]
        return [_pixels(token) for call in calls for token in _without_space(call.arguments) if token != ","]

    if not _keywords(values.get("position", [])) & {"absolute", "fixed"}:
        return False
    is_clipped = max(arguments("clip", "rect"), default=2) <= 1 or min(arguments("clip-path", "inset"), default=0) >= 50
    is_tiny = max(pixels("width"), pixels("height")) <= 1
    return is_clipped or is_tiny or min(map(pixels, ("left", "right", "top"))) <= _OFF_SCREEN_PIXELS


def _is_positive(length: Any) -> bool:
    """A variable is taken to be, and so is a calculation with no zero or negative number in it."""
    if length.type == "function":
        return all(token.value > 0 for token in length.arguments if token.type in ("number", "dimension"))
    return length.type in ("dimension", "percentage") and bool(length.value > 0)


def _pixels(token: Any) -> float:
    """Roughly. What is no number is endless."""
    if token.type not in ("number", "dimension", "percentage"):
        return float("inf")
    return float(token.value) * (_PIXELS_PER_EM if token.type == "dimension" and token.lower_unit != "px" else 1)


def _keywords(value: list[Any]) -> set[str]:
    return {token.lower_value for token in value if token.type == "ident"}


def _without_space(tokens: list[Any]) -> list[Any]:
    return [token for token in tokens if token.type != "whitespace"]
