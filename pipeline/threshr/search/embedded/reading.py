"""Read the embedded index."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import tantivy
from tantivy import DocAddress, Occur, Query

from threshr.records.structure import Structure
from threshr.search.backend import Clause, Match, Overview, Plan, Prefix, StoredPage, TagRange
from threshr.search.embedded.boosts import Boosts
from threshr.search.embedded.fuzzy import Speller
from threshr.search.embedded.layout import SCHEMA, IndexFolder, page_key
from threshr.search.priors import boost_factor, popularity
from threshr.search.tags import FIELD_NAMES, shared_start, single_tags

_KEYSTROKE_DEPTH = 300


class _Snapshot(NamedTuple):
    version: object
    searcher: tantivy.Searcher
    boosts: Boosts
    overview: Overview
    mapped: dict[Path, int | None]  # the size of each file that the searcher has mapped into memory
    similar_words: Callable[[str], dict[str, int]]


class EmbeddedReader(IndexFolder):
    _latest: _Snapshot | None = None

    def overview(self) -> Overview:
        files = [path.stat() for path in (self._meta_path, self._boosts_path) if path.exists()]
        exists = self._path.exists()
        version = exists, [(file.st_ino, file.st_mtime_ns, file.st_size) for file in files]
        # Reading a mapped file that was since cut short would end the process with a bus error.
        if (
            self._latest is None
            or self._latest.version != version
            or self._latest.mapped != _sizes(self._latest.mapped)
        ):
            with self._explained():
                mapped = _sizes(self._mapped_files() if exists else ())
                searcher = self._open_searcher() if exists else tantivy.Index(SCHEMA).searcher()
                languages = sorted(searcher.terms_with_prefix("tags", "lang="), key=lambda tag: -tag[1])
                names = {tag.removeprefix(FIELD_NAMES) for tag, _ in searcher.terms_with_prefix("tags", FIELD_NAMES)}
                pages = sum(searcher.doc_freq("tags", tag) for tag, _ in languages)
                overview = Overview(pages, [tag.removeprefix("lang=") for tag, _ in languages], names)
                self._latest = _Snapshot(
                    version, searcher, Boosts(self._boosts_path), overview, mapped, Speller(searcher).similar_words
                )
        return self._latest.overview

    def retrieve(self, plan: Plan, limit: int, *, with_text: bool) -> tuple[list[StoredPage], int]:
        _, searcher, boosts, *_ = self._snapshot()
        query, depth = _query(plan if limit else _matching(plan), searcher), 100 + 4 * limit
        depth = _KEYSTROKE_DEPTH + limit if plan.is_keystroke else depth
        largest_factor = boost_factor(plan.boost, boosts.largest, boosts.median)
        with self._explained():
            while True:  # until no page further down could pass the last one kept, whatever its boost
                found: Any = searcher.search(query, depth, count=True)
                hits = found.hits
                addresses = [address for _, address in hits]
                keys: list[Any] = searcher.fast_field_values("key", addresses)
                listing: list[Any] = searcher.fast_field_values("listing_factor", addresses)
                scores = [
                    score * factor * boost_factor(plan.boost, boosts.of(key), boosts.median)
                    for (score, _), key, factor in zip(hits, keys, listing, strict=True)
                ]
                best = sorted(range(len(hits)), key=lambda at: (-scores[at], keys[at]))[:limit]
                is_enough = len(hits) < depth or not best or plan.is_keystroke
                if is_enough or scores[best[-1]] > hits[-1][0] * largest_factor:
                    return [
                        _rated(_page(searcher, addresses[at], scores[at], with_text), boosts) for at in best
                    ], found.count
                depth *= 8

    def count_tags(self, plan: Plan, prefix: str, limit: int) -> dict[str, int]:
        return dict(sorted(self._tags(plan, prefix), key=lambda tag: (-tag[1], tag[0]))[:limit])

    def first_tags(self, plan: Plan, prefix: str, limit: int, *, descending: bool) -> dict[str, int]:
        return dict(sorted(self._tags(plan, prefix), reverse=descending)[:limit])

    def has_prefix(self, field: str, start: str) -> bool:
        return bool(self._snapshot().searcher.terms_with_prefix(field, start, limit=1))

    def frequencies(self, terms: Collection[tuple[str, str]]) -> dict[tuple[str, str], int]:
        searcher = self._snapshot().searcher
        return {term: searcher.doc_freq(*term) for term in terms}

    def pages(self, urls: Sequence[str]) -> list[StoredPage]:
        _, searcher, boosts, *_ = self._snapshot()
        found = (searcher.search(Query.term_query(SCHEMA, "key", page_key(url)), 1).hits for url in urls)
        return [_rated(_page(searcher, hits[0][1], 0.0, with_text=True), boosts) for hits in found if hits]

    def page_urls(self) -> Iterator[str]:
        self.overview()
        searcher = self._snapshot().searcher
        with self._explained():
            for _, address in searcher.search(Query.all_query(), max(searcher.num_docs, 1)).hits:
                yield _page(searcher, address, 0.0, with_text=False).url

    def similar_words(self, word: str) -> dict[str, int]:
        with self._explained():
            return self._snapshot().similar_words(word)

    def _tags(self, plan: Plan, prefix: str) -> list[tuple[str, int]]:
        searcher = self._snapshot().searcher
        return [tag for tag in searcher.terms_with_prefix("tags", prefix, _query(_matching(plan), searcher)) if tag[1]]

    def _snapshot(self) -> _Snapshot:
        if self._latest is None:
            self.overview()
        assert self._latest is not None
        return self._latest


def _page(searcher: tantivy.Searcher, address: DocAddress, score: float, with_text: bool) -> StoredPage:
    document = searcher.doc(address)
    url, title, language, fields, sort_tags = msgspec.json.decode(document["summary"][0])
    if not with_text:
        return StoredPage(url, title, "", language, fields, score, sort_tags=sort_tags)
    text, structure = document["content"]
    sections, formatted = msgspec.json.decode(structure, type=Structure)
    return StoredPage(
        url, title, text.decode(), language, fields, score, sections, sort_tags=sort_tags, formatted=formatted
    )


def _rated(page: StoredPage, boosts: Boosts) -> StoredPage:
    return replace(page, popularity=popularity(boosts.of(page_key(page.url)), boosts.median))


def _sizes(paths: Iterable[Path]) -> dict[Path, int | None]:
    def size(path: Path) -> int | None:
        try:
            return path.stat().st_size
        except FileNotFoundError:
            return None

    return {path: size(path) for path in paths}


def _query(plan: Plan, searcher: tantivy.Searcher) -> Query:
    def any_of(clause: Clause) -> Query:
        if tags := single_tags(clause):
            return Query.term_set_query(SCHEMA, "tags", tags)
        parts = [_part(part, searcher) for part in clause]
        return parts[0] if len(parts) == 1 else Query.disjunction_max_query(parts)

    scored = [(Occur.Should, any_of(clause)) for clause in plan.scored]
    if plan.open_ended:
        scored.append((Occur.Should, Query.const_score_query(Query.all_query(), 0.0 if scored else 1.0)))
    parts = [(Occur.Must, Query.boolean_query(scored))]
    parts += [(Occur.Must, Query.const_score_query(any_of(clause), 0.0)) for clause in plan.required]
    parts += [(Occur.MustNot, any_of(clause)) for clause in plan.forbidden]
    return Query.boolean_query(parts)


def _matching(plan: Plan) -> Plan:
    """Without the scored phrases that only order pages which their words have matched. They are most of the cost."""
    matches = [part for clause in plan.scored for part in clause if isinstance(part, Match)]
    singles = {(match.field, match.terms[0]) for match in matches if len(match.terms) == 1}

    def is_implied(part: object) -> bool:
        return isinstance(part, Match) and len(part.terms) > 1 and any((part.field, t) in singles for t in part.terms)

    return replace(plan, scored=[clause for clause in plan.scored if not all(map(is_implied, clause))])


def _part(part: Match | TagRange | Prefix, searcher: tantivy.Searcher) -> Query:
    if isinstance(part, Prefix):
        return Query.const_score_query(
            Query.fuzzy_term_query(SCHEMA, part.field, part.start, 0, prefix=True), part.weight
        )
    return _match(part) if isinstance(part, Match) else _tags(part, searcher)


def _match(match: Match) -> Query:
    if len(match.terms) == 1:
        query = Query.term_query(SCHEMA, match.field, match.terms[0], "freq")
    else:
        query = Query.phrase_query(SCHEMA, match.field, list(match.terms), match.slop)
    return Query.const_score_query(query, match.weight) if match.constant else Query.boost_query(query, match.weight)


def _tags(wanted: TagRange, searcher: tantivy.Searcher) -> Query:
    """The binding has no range query over text, so the range's tags are listed."""
    low, high = wanted
    if low == high:
        return Query.term_query(SCHEMA, "tags", low, "basic")
    tags = [tag for tag, _ in searcher.terms_with_prefix("tags", shared_start(low, high)) if low <= tag <= high]
    return Query.term_set_query(SCHEMA, "tags", tags)
