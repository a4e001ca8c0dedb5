"""The scoring extension point: Nutch's six hooks, as SQL expressions, so that they run over millions of rows."""

import re
from dataclasses import dataclass
from typing import Any, Protocol

from threshr.extensions import load_extension
from threshr.settings import Settings
from threshr.store.sql_files import Expression

Sql = str
_URL_COLUMNS = re.compile(r"\b(url|host|depth|score|cash|metadata|received)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Payout:
    """Shares of a page's payment."""

    to_link: Sql = "1.0"  # over from_url, to_url, anchor, is_internal, is_self, link_count and other_link_count
    to_crawl: Sql = "0.0"  # over link_count and other_link_count; spread evenly over the live URLs


@dataclass(frozen=True, slots=True)
class ScoreUpdate:
    kept: Sql = "1.0"  # the share of its score that a URL keeps; over turnover, the share of all cash just paid
    gained: Sql = "received"  # over received, and the URL's columns


class ScoringFilter(Protocol):
    """Entry-point group `threshr.scoring`. Subclass it and override the hooks that you need.

    Each hook gets the expression that the filters before it made, and returns its own. A URL's columns are
    url, host, depth, score, cash and metadata (a seed's, as JSON text).
    """

    settings: Settings
    # Whether a redirect hands its cash on before the round's payments, so that its target can pay at once.
    forwards_redirects: bool = False

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def injected_score(self, score: Sql) -> Sql:
        """A seed's score and cash. The chain starts at `score`, the seed's own."""
        return score

    def initial_score(self, score: Sql) -> Sql:
        """A discovered URL's score before any link has paid it. The chain starts at 0."""
        return score

    def sort_value(self, init_score: Sql) -> Sql:
        """What generate sorts by. The chain starts at 1."""
        return init_score

    def distribute(self, payout: Payout) -> Payout:
        return payout

    def update_score(self, update: ScoreUpdate) -> ScoreUpdate:
        return update

    def index_score(self, init_score: Sql) -> Sql:
        """The boost. The chain starts at 1."""
        return init_score


class ScoringChain:
    """The focus if there is one, `scoring.filters` in order, and then `scoring.method`."""

    def __init__(self, settings: Settings) -> None:
        self._is_focused = settings.focus.is_set
        names = ["focus"] * self._is_focused + list(settings.scoring.filters)
        self._filters = [load_extension("scoring", name, "scoring.filters")(settings) for name in names]
        self.method: ScoringFilter = load_extension("scoring", settings.scoring.method, "scoring.method")(settings)

    def expressions(self) -> "ScoringExpressions":
        chain = [*self._filters, self.method]
        payout, update = _through(chain, "distribute", Payout()), _through(chain, "update_score", ScoreUpdate())
        return ScoringExpressions(
            injected_score=_double(_through(chain, "injected_score", "score")),
            initial_score=_double(_through(chain, "initial_score", "0.0")),
            # The method would put popular pages first, which a focus is there to avoid.
            sort_value=_double(_through(self._filters if self._is_focused else chain, "sort_value", "1.0")),
            to_link=_double(payout.to_link),
            to_crawl=_double(payout.to_crawl),
            kept=_double(update.kept),
            gained=_double(update.gained),
            init_score=_double(_through(self._filters, "index_score", "1.0")),
            boost=_double(_through(chain, "index_score", "1.0")),
            forwards_redirects=self.method.forwards_redirects,
        )


@dataclass(frozen=True, slots=True)
class ScoringExpressions:
    """Each hook's result, under the name that the SQL files know it by."""

    injected_score: Expression
    initial_score: Expression
    sort_value: Expression
    to_link: Expression
    to_crawl: Expression
    kept: Expression
    gained: Expression
    init_score: Expression
    boost: Expression
    forwards_redirects: bool

    @property
    def is_uniform(self) -> bool:
        """Whether a round does the same to the score of every URL that it does not pay, so that it can be put off."""
        return self.gained == _double(ScoreUpdate().gained) and not _URL_COLUMNS.search(self.kept)


def _double(sql: Sql) -> Expression:
    return Expression(f"({sql})::double")


def _through(filters: list[ScoringFilter], hook: str, value: Any) -> Any:
    for scoring_filter in filters:
        value = getattr(scoring_filter, hook)(value)
    return value


def number(value: float) -> Sql:
    """A double: DuckDB would read 0.85 as a decimal."""
    return f"{value:.17e}"
