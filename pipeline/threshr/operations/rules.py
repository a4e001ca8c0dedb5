"""The user's rules that match nothing, and so leave the pages wrong in silence.

A rule that refuses or rewrites URLs is none of them: it may be a precaution, and is doing its job if nothing matches.
"""

from collections.abc import Iterator
from typing import Any

from threshr.documents.field_rules import field_key, rows_key
from threshr.records.rules import rule_key
from threshr.settings import Settings
from threshr.settings.crawling import SELECTOR_KEYS
from threshr.store.tables import Tables
from threshr.urls.patterns import compile_pattern, matches

_FIX = "correct it or take it out of threshr.toml"


def unmatched_rules(tables: Tables) -> Iterator[str]:
    """A sentence for each. There is none while pages are still to be parsed under the present settings."""
    settings: Settings = tables.value("settings")
    has_selectors = any(own.selectors(key) for own in settings.hosts.values() for key in SELECTOR_KEYS)
    if not (has_selectors or settings.parse.fields or settings.tables.rows or _url_rules(settings)):
        return
    hosts = tables.rows("correct/rule_matches")
    if any(host["is_pending"] for host in hosts) or not any(host["example"] for host in hosts):
        return
    matched = {rule for host in hosts for rule in host["rules"]}
    yield from _selectors(settings, [host for host in hosts if host["example"]])
    yield from _fields_and_rows(settings, matched)
    yield from _regexes(tables, [rule for rule in _url_rules(settings) if rule_key(*rule) not in matched])


def _selectors(settings: Settings, hosts: list[dict[str, Any]]) -> Iterator[str]:
    by_table: dict[str, list[dict[str, Any]]] = {}
    for host in hosts:
        for table in (host["host"], host["host"].rpartition(":")[0]):
            by_table.setdefault(table, []).append(host)
    for table, own in settings.hosts.items():
        for key, selector in dict.fromkeys((name, one) for name in SELECTOR_KEYS for one in own.selectors(name)):
            # The table for `host:port` may have a list of its own.
            ruled = [
                one for one in by_table.get(table, ()) if selector in settings.for_host(one["host"]).selectors(key)
            ]
            if ruled and not any(rule_key(key, selector) in one["rules"] for one in ruled):
                yield (
                    f"the selector '{selector}' in hosts.\"{table}\".{key} matches no stored page: {_FIX}. "
                    f"`threshr explain` gives a page's selectors, e.g. {ruled[0]['example']}"
                )


def _fields_and_rows(settings: Settings, matched: set[str]) -> Iterator[str]:
    def unmatched(rule: str, written: str, url: str) -> str:
        among = f" whose URL matches '{url}'" if url else ""
        return f"{rule} ('{written}') matches no stored page{among}: {_FIX}. `threshr parse URL` tries it on one page"

    for rule in settings.parse.fields:
        if field_key(rule) not in matched:
            yield unmatched(f'the rule "{rule.name}" in parse.fields', rule.written, rule.url)
    for table in settings.tables.rows:
        name = f'the rule "{table.name}" in tables.rows'
        if rows_key(table) not in matched:
            yield unmatched(name, table.selector.written, table.url)
        else:
            empty = (column for column in table.columns if rows_key(table, column) not in matched)
            yield from (unmatched(f'the column "{one.name}" of {name}', one.written, table.url) for one in empty)


def _url_rules(settings: Settings) -> list[tuple[str, str]]:
    kinds = (("patterns.kinds", pattern) for pattern, _ in settings.patterns.kinds)
    return list(dict.fromkeys([*(("scope.keep", pattern) for pattern in settings.scope.keep), *kinds]))


def _regexes(tables: Tables, rules: list[tuple[str, str]]) -> Iterator[str]:
    """Those that match no stored page may still match a URL that has none."""
    waiting = {rule: compile_pattern(rule[1], rule[0]) for rule in rules}
    for (url,) in tables.stream("crawldb", "url") if waiting else ():
        if not (waiting := {rule: pattern for rule, pattern in waiting.items() if not matches(pattern, url)}):
            break
    for setting, pattern in waiting:
        yield f"the regex '{pattern}' in {setting} matches no known URL: {_FIX}"
