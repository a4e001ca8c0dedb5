"""Fingerprints of the settings that a parse depends on: any page's, or one page's."""

import hashlib
from typing import Any

import msgspec
from msgspec.structs import replace

from threshr.pages.rules import UrlRules
from threshr.settings import Settings
from threshr.settings.patterns import PatternSettings


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:16]


def parse_fingerprint(settings: Settings) -> str:
    hosts, scope = sorted(settings.hosts.items()), settings.scope
    selectors = {host: (own.include, own.exclude) for host, own in hosts if own.include or own.exclude}
    # Only what differs from the defaults, so that a new setting does not make every page stale.
    sections = map(_chosen, (settings.parse, settings.noise, settings.tables))
    ignored = [(host, sorted(set(own.ignore) - {"robots.txt"})) for host, own in hosts]
    named = (*settings.patterns.kinds, *scope.inherit, *settings.fetch.robots_tokens, *settings.private_hosts)
    titles = [{"host": host, "title": own.selectors("title")} for host, own in hosts if own.title]
    kept = [{"keep": pattern} for pattern in scope.keep]
    rest = (*named, *(pair for pair in ignored if pair[1]), *titles, *kept)
    return fingerprint(*sections, scope.rewrite, selectors, settings.extensions, *rest)


def own_fingerprint(settings: Settings, host: str, rules: UrlRules) -> str:
    """While this and its host's template stay the same, a page parses to the same, whatever is set for others."""
    return parse_fingerprint(
        replace(
            settings,
            hosts={host: settings.for_host(host)},
            scope=replace(settings.scope, keep=rules.keep[:1] and ("",)),
            patterns=PatternSettings(kinds=(("", rules.kind),) if rules.kind else ()),
        )
    )


def _chosen(section: msgspec.Struct) -> dict[str, Any]:
    usual = type(section)()
    return {name: value for name, value in msgspec.structs.asdict(section).items() if value != getattr(usual, name)}
