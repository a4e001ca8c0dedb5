"""Apply what a response tells crawlers, in its headers or its <meta> and <link> elements."""

import re
from collections.abc import Container, Iterable
from datetime import UTC, datetime
from typing import cast

from threshr.documents.dates import parse_date
from threshr.documents.source import MAX_LINKS, Resolve
from threshr.records.documents import Document, Link, LinkKind
from threshr.records.headers import Headers, Relation, header_url, header_values, link_relations

_UNAVAILABLE_AFTER = "unavailable_after"
_WITH_VALUES = (_UNAVAILABLE_AFTER, "max-snippet", "max-image-preview", "max-video-preview")
_WEEKDAY = re.compile(rf"({_UNAVAILABLE_AFTER}\s*:\s*)[a-z]{{3,9}},")  # whose comma separates no directives
_ROBOT_PREFIX = re.compile(r"\s*([\w*-]+)\s*:")
_DIRECTIVE = re.compile(rf"{_UNAVAILABLE_AFTER}\s*:[^;]*|[^\s;:]+(?:\s*:\s*[^\s;]*)?")
_REFRESH = re.compile(r"""\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S)
_MAX_VALUE_CHARS = 8192


def apply_headers(document: Document, headers: Headers, resolve: Resolve, robot_names: Container[str]) -> None:
    """Apply `X-Robots-Tag`, `Link` and `Refresh`. A sitemap or a feed is never indexed, and keeps its entries."""
    if document.kind == "page":
        apply_directives(document, header_directives(header_values(headers, "x-robots-tag"), robot_names))
    for value in header_values(headers, "refresh")[:1]:
        if (href := refresh_target(header_url(value))) and (url := resolve(document.url, href)):
            document.links.append(Link(url, kind="refresh"))
    apply_relations(document, link_relations(headers), document.url, resolve)


def header_directives(values: Iterable[str], robot_names: Container[str]) -> set[str]:
    """Return the robots directives for every robot or for ours. One with a value stays whole, as `name:value`."""
    directives: set[str] = set()
    for value in values:
        applies = True
        for part in _WEEKDAY.sub(r"\1", value[:_MAX_VALUE_CHARS].lower()).split(","):
            if (robot := _ROBOT_PREFIX.match(part)) and robot[1] not in _WITH_VALUES:
                applies, part = robot[1] == "*" or robot[1] in robot_names, part[robot.end() :]
            if applies:
                directives.update(re.sub(r"\s*:\s*", ":", one.strip(), count=1) for one in _DIRECTIVE.findall(part))
    return directives | ({"noindex", "nofollow"} if "none" in directives else set())


def apply_directives(document: Document, directives: set[str]) -> None:
    document.noindex |= "noindex" in directives
    document.nofollow |= "nofollow" in directives
    for directive in directives:
        name, _, value = directive.partition(":")
        if name == _UNAVAILABLE_AFTER and (expiry := parse_date(value.upper())):
            document.noindex |= expiry <= datetime.now(UTC)
            # Stored, so that the page can be dropped when the time comes, without another parse.
            timestamp = expiry.replace(microsecond=0).isoformat()
            document.fields[name] = min(timestamp, str(document.fields.get(name, timestamp)))


def refresh_target(value: str) -> str:
    found = _REFRESH.match(value.strip()[:_MAX_VALUE_CHARS])
    return (found[1] or found[2] or found[3] or "") if found else ""


def apply_relations(document: Document, relations: Iterable[Relation], base: str, resolve: Resolve) -> None:
    """Set the canonical URL, and add the next page and translations unless the page links to them anyway."""
    linked: set[str] = set()
    for name, href in relations:
        if not (url := resolve(base, href)):
            continue
        if name == "canonical":
            document.canonical = document.canonical or url
            continue
        linked = linked or {document.url, *(link.url for link in document.links)}
        if url not in linked and len(document.links) < MAX_LINKS:
            linked.add(url)
            # Followed, but it passes no score: the template wrote it.
            document.links.append(Link(url, nofollow=True, kind=cast(LinkKind, name)))
