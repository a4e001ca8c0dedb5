"""Reduce a style sheet to the rules that bear on reading: those of plain class and id selectors, outside any condition.

tinycss2 reads selectors and declarations. It is slow, and each page may bring a large `<style>` of its own.
So the sheet is first cut into rules here, and only a rule that may matter, and is new, is parsed.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cached_property, lru_cache
from typing import Any

import tinycss2
from msgspec import Struct

from threshr.documents.styles.effects import Effects, effects_of

MAX_SHEET_BYTES = 2 * 2**20
MAX_RULES = 10_000  # that are kept of one sheet
MAX_STEPS = 3  # of a selector
MAX_SELECTOR_CHARS = 300
_MAX_NESTING = 100  # of brackets in a rule, since tinycss2's tokens are compared and written by recursion

_STRING = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_COMMENT = r"/\*.*?(?:\*/|\Z)"
_OPAQUE = rf"""{_STRING}|{_COMMENT}|\\.|(?i:url)\((?!\s*["'])(?:[^)\\]|\\.)*+"""
# Up to the next sign that counts. A semicolon ends a statement only outside a block.
_TO_BRACE = re.compile(rf"""(?:[^{{}}"'/\\uU]++|{_OPAQUE}|[/\\uU])*+""", re.S)
_TO_BRACE_OR_END = re.compile(rf"""(?:[^{{}};"'/\\uU]++|{_OPAQUE}|[/\\uU])*+""", re.S)
_LEADING = re.compile(rf"(?:\s+|{_COMMENT}|<!--|-->)*+", re.S)
_MAY_MATTER = re.compile("display|margin|padding|text-decoration|font(?:-family)?\\s*:|position|clip", re.I)
_ALWAYS = re.compile(r"\s*(?:(?:only\s+)?(?:all|screen)|not\s+print)?\s*", re.I)
_NAMES = re.compile("(?!@)[^.#]*+[.#]")
_TAG = re.compile("[a-z][a-z0-9-]*")


class Step(Struct, frozen=True, array_like=True):
    """One element of a selector, such as `span.a`."""

    tag: str
    classes: tuple[str, ...]  # an id is one of them, as `#name`
    is_child: bool = False  # of the step before it, and not just any descendant


class Rule(Struct, frozen=True, array_like=True):
    steps: tuple[Step, ...]
    effects: Effects
    is_important: bool = False

    @property
    def classes(self) -> list[str]:
        return [name for step in self.steps for name in step.classes]


class Sheet(Struct, dict=True):
    imports: list[str] = []  # addresses, as written
    rules: list[Rule] = []

    def rules_for(self, classes: Set[str]) -> list[Rule]:
        """Those that can apply to a page with these classes, in order."""
        found = sorted(at for name in self._by_class.keys() & classes for at in self._by_class[name])
        return [self.rules[at] for at in found if all(name in classes for name in self.rules[at].classes)]

    @cached_property
    def has_ids(self) -> bool:
        return any(name[0] == "#" for rule in self.rules for name in rule.classes)

    @cached_property
    def _by_class(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for at, rule in enumerate(self.rules):
            places[rule.classes[-1]].append(at)
        return places


def parse_sheet(text: str) -> Sheet:
    sheet = Sheet()
    for prelude, block in statements(text[:MAX_SHEET_BYTES]):
        if block is None:
            sheet.imports += _imported(prelude)
        elif _NAMES.match(prelude) and _MAY_MATTER.search(block) and len(sheet.rules) < MAX_RULES:
            selectors = _plain_selectors(prelude) if _is_shallow(prelude + block) else []
            for effects, is_important in zip(effects_of(block) if selectors else (), (False, True), strict=False):
                sheet.rules += [Rule(steps, effects, is_important) for steps in selectors if effects]
    del sheet.rules[MAX_RULES:]
    return sheet


def always_applies(media: str) -> bool:
    """Whether a list of media queries holds on every screen."""
    return any(_ALWAYS.fullmatch(query) for query in " ".join(media.split()).split(","))


def statements(text: str) -> Iterator[tuple[str, str | None]]:
    """Each prelude, with its block if it has one. A layer, or a query that always holds, gives what is within it."""
    at = 0
    while at < len(text):
        start = _past(_LEADING, text, at)
        at = _past(_TO_BRACE_OR_END if text.startswith("@", start) else _TO_BRACE, text, start)
        prelude, sign = text[start:at], text[at : at + 1]
        at += 1
        if sign == ";":
            yield prelude, None
        elif sign == "{" and not _is_unconditional(prelude):
            start, depth = at, 1
            while depth and (at := _past(_TO_BRACE, text, at)) < len(text):
                depth += 1 if text[at] == "{" else -1
                at += 1
            yield prelude, text[start : at if depth else at - 1]


def _past(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _is_unconditional(prelude: str) -> bool:
    keyword = prelude[:6].lower()
    return keyword == "@layer" or (keyword == "@media" and always_applies(prelude[6:]))


def _is_shallow(text: str) -> bool:
    return text.count("(") + text.count("[") + text.count("{") <= _MAX_NESTING


def _imported(statement: str) -> list[str]:
    if statement[:7].lower() != "@import" or not _is_shallow(statement):
        return []
    tokens = tinycss2.parse_component_value_list(statement[7:].strip(), skip_comments=True)
    target = tokens[0] if tokens else None
    if target is not None and target.type == "function" and target.lower_name == "url":
        target = next((token for token in target.arguments if token.type == "string"), None)
    media = re.sub(r"layer(?:\([^()]*\))?", "", tinycss2.serialize(tokens[1:]))
    return [target.value] if target is not None and target.type in ("url", "string") and always_applies(media) else []


def _plain_selectors(prelude: str) -> list[tuple[Step, ...]]:
    parts, depth = [], 0
    for part in prelude.split(","):
        if not depth:  # a comma within brackets parts no selectors
            parts.append(part)
        depth += part.count("(") + part.count("[") - part.count(")") - part.count("]")
    return [steps for part in parts if len(part) <= MAX_SELECTOR_CHARS and (steps := _steps(part.strip()))]


@lru_cache(maxsize=8192)
def _steps(selector: str) -> tuple[Step, ...]:
    """Nothing unless it has a class or an id, and besides only tags, descendants and children."""
    steps: list[Step] = []
    before = " "
    for token in tinycss2.parse_component_value_list(selector, skip_comments=True):
        if before != "." and token.type == "whitespace":
            before = before or " "
        elif before in ("", " ") and steps and token == ">":
            before = ">"
        elif before != "." and token == ".":
            steps += [Step("", (), before == ">")] if before else []
            before = "."
        elif name := _name(token, before):
            steps += [Step("", (), before == ">")] if before in (" ", ">") else []
            steps[-1], before = Step(steps[-1].tag, (*steps[-1].classes, name), steps[-1].is_child), ""
        elif before in (" ", ">") and token.type == "ident" and _TAG.fullmatch(token.lower_value):
            steps.append(Step(token.lower_value, (), before == ">"))
            before = ""
        else:
            return ()
    return tuple(steps) if not before and len(steps) <= MAX_STEPS and any(step.classes for step in steps) else ()


def _name(token: Any, before: str) -> str:
    """The class or the `#id` that the token is, if any."""
    is_id = token.type == "hash" and token.is_identifier
    is_name = token.type == "ident" if before == "." else is_id
    return "#" * is_id + token.value if is_name and token.value.isprintable() and " " not in token.value else ""
