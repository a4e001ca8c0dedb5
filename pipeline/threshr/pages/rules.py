"""What the user has ruled of a page by its URL: that it is kept, and its kind."""

from typing import NamedTuple

from threshr.records.rules import rule_key
from threshr.settings import Settings
from threshr.settings.patterns import PageKind
from threshr.urls.patterns import compile_pattern, matches


class UrlRules(NamedTuple):
    """The entries of `scope.keep` and `patterns.kinds` that match."""

    keep: tuple[str, ...]
    kinds: tuple[tuple[str, PageKind], ...]

    @property
    def kind(self) -> PageKind | None:
        return self.kinds[0][1] if self.kinds else None

    @property
    def keys(self) -> list[str]:
        kinds = (rule_key("patterns.kinds", pattern) for pattern, _ in self.kinds)
        return [*(rule_key("scope.keep", pattern) for pattern in self.keep), *kinds]


def rules_for(url: str, settings: Settings) -> UrlRules:
    return UrlRules(
        tuple(pattern for pattern in settings.scope.keep if matches(compile_pattern(pattern, "scope.keep"), url)),
        tuple(rule for rule in settings.patterns.kinds if matches(compile_pattern(rule[0], "patterns.kinds"), url)),
    )
