"""The URLs that were refused since they may do harm, each with its sign and the rule that would allow it."""

from collections import Counter

from threshr.records.harm import SENT_BACK, SIGNS, Verdict
from threshr.records.reasons import in_words
from threshr.records.reports import Refusal
from threshr.store.tables import Tables
from threshr.urls.harm.rules import rule_for

MAX_GROUPED = 100_000  # URLs, so that the summary of a huge crawl is quick


def refusals(tables: Tables, urls: list[str] | None = None) -> tuple[Refusal, ...]:
    """One for each rule, the commonest first: of these URLs, or of the whole crawl."""
    among, values = ("", {}) if urls is None else (" and list_contains($urls::text[], url)", {"urls": urls})
    where = f"excluded = 'harmful_link'{among} order by depth, len(url), url limit {MAX_GROUPED}"
    counts, examples = Counter[str](), {}
    for url, filtered, reason, verdict in tables.select(
        "crawldb", "url, filtered, reason, link_verdict", where, **values
    ):
        counts[rule := rule_for(url)] += 1
        if rule not in examples:
            sign = in_words(reason) if reason == SENT_BACK else SIGNS.get(verdict, SIGNS[Verdict.VERB])
            examples[rule] = (url, SIGNS[Verdict.VERB] if filtered else sign)
    return tuple(Refusal(count, *examples[rule], rule) for rule, count in counts.most_common())
