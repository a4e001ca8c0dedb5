"""Apply a page's rules to its elements. The more specific rule wins, and of two alike the later."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from time import thread_time

from selectolax.lexbor import LexborHTMLParser, LexborNode

from threshr.documents.source import MAX_SECONDS, Refused
from threshr.documents.styles.effects import Effects, effects_of
from threshr.documents.styles.sheets import Rule, Step

MAX_ANCESTORS = 20  # among which a selector's earlier steps are looked for
_MAX_STYLE_CHARS = 500

_Name = tuple[str, frozenset[str]]  # an element's tag, and its classes with any `#id` that a rule names


class Cascade:
    def __init__(self, tree: LexborHTMLParser, rules: Sequence[Rule]) -> None:
        self._tree, self._rules = tree, sorted(rules, key=_weight)
        self._by_subject: dict[str, list[int]] = defaultdict(list)
        for at, rule in enumerate(self._rules):
            last = rule.steps[-1]
            self._by_subject[f".{last.classes[0]}" if last.classes else last.tag].append(at)
        self._ids = {name for rule in rules for name in rule.classes if name[0] == "#"}
        self._by_name: dict[_Name, list[Rule]] = {}
        self._lineages: dict[int, tuple[_Name, ...]] = {}
        self._deadline = thread_time() + MAX_SECONDS

    def selector(self, effects: Iterable[str]) -> str:
        """One for all the elements that may have any of these. It spares asking each element of the page."""
        wanted = set(effects)
        rules = (rule for rule in self._rules if any(rule.effects.get(name) for name in wanted))
        return ", ".join(dict.fromkeys(_widened(rule.steps) for rule in rules))

    def elements_with(self, effect: str) -> list[LexborNode]:
        selector = self.selector([effect])
        return [node for node in self._tree.css(selector) if self.effects(node).get(effect)] if selector else []

    def effects(self, node: LexborNode) -> Effects:
        if thread_time() > self._deadline:
            raise Refused("too_slow")
        name, *ancestors = self._lineage(node)
        if name not in self._by_name:
            keys = (name[0], *(f".{one}" for one in name[1]))
            places = sorted(at for key in keys for at in self._by_subject.get(key, ()))
            self._by_name[name] = [self._rules[at] for at in places if _is(name, self._rules[at].steps[-1])]
        normal: Effects = {}
        important: Effects = {}
        for rule in self._by_name[name]:
            if len(rule.steps) == 1 or _lies_within(ancestors, rule.steps):
                (important if rule.is_important else normal).update(rule.effects)
        own, own_important = effects_of((node.attributes.get("style") or "")[:_MAX_STYLE_CHARS])
        return normal | own | important | own_important

    def _lineage(self, node: LexborNode) -> tuple[_Name, ...]:
        """Its own name and then its ancestors', the nearest first."""
        unnamed, outer = list[LexborNode](), node
        while outer.mem_id not in self._lineages and outer.is_element_node and outer.parent is not None:
            unnamed.append(outer)
            outer = outer.parent
        lineage = self._lineages.get(outer.mem_id, ())
        for one in reversed(unnamed):
            named = self._ids.intersection([f"#{one.id}"]) if self._ids else ()
            name = (one.tag or "", frozenset([*(one.attributes.get("class") or "").split(), *named]))
            lineage = self._lineages[one.mem_id] = (name, *lineage[:MAX_ANCESTORS])
        return lineage


def _weight(rule: Rule) -> tuple[int, int, int]:
    names = rule.classes
    return sum(name[0] == "#" for name in names), len(names), sum(bool(step.tag) for step in rule.steps)


def _is(name: _Name, step: Step) -> bool:
    return step.tag in ("", name[0]) and name[1].issuperset(step.classes)


def _lies_within(ancestors: Sequence[_Name], steps: Sequence[Step]) -> bool:
    """Whether an element that matches the last step has ancestors that match the others."""
    for at, name in enumerate(ancestors[:1] if steps[-1].is_child else ancestors):
        if _is(name, steps[-2]) and (len(steps) == 2 or _lies_within(ancestors[at + 1 :], steps[:-1])):
            return True
    return False


def _widened(steps: Sequence[Step]) -> str:
    """A quick selector for all that the steps match. A bare tag would be most of a page, so it keeps one ancestor."""
    named = next(step for step in reversed(steps) if step.classes)
    return _css(named) if steps[-1].classes else f"{_css(named)} {steps[-1].tag}"


def _css(step: Step) -> str:
    """A class as an attribute's word, which unlike `.name` may hold any sign."""
    name = step.classes[0].replace("\\", "\\\\").replace('"', '\\"')
    return f'[id="{name[1:]}"]' if name[0] == "#" else f'[class~="{name}"]'
