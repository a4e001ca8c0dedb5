"""Cut a large crawl's URLs and documents into shards, and open some of them.

A shard holds whole hosts, so that patterns, templates and the deletion guard see all of a host. Only a large host's
unfetched URLs fill further shards. Links to a closed shard wait in the inbox, and its share of OPIC's cash waits as a
`Dividend`. Priority is exact only among the open shards, so a sharded crawl fetches in another order and gets other
scores, but ends with the same pages.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from msgspec.structs import replace

from threshr.store.manifest import Files, Shard, StoredFile
from threshr.store.schemas import SHARDED, TABLES
from threshr.store.sql_files import Expression, Relation, filtered, literal, sql_file, union
from threshr.store.tables import Tables

# A crawl that outgrows `store.range_rows` is cut this finely, since a round rewrites each shard that it opens.
PIECES = 8
_URL_KEY = "host || ' ' || url"


class Dividend(NamedTuple):
    """What one round did to every URL of the closed shards."""

    kept: float  # the share of its score
    cash: float  # that it got, if it is live
    score: float


def opened(tables: Tables, shards: Iterable[Shard]) -> Tables:
    """The crawl as if it had only these shards, and those that hold the fetched pages of their hosts."""
    every, chosen = tables.commit.shards, list(shards)
    numbers = {shard.number for shard in chosen} | {_holding(every, first_host(shard)).number for shard in chosen}
    chosen = [shard for shard in every if shard.number in numbers]
    closed = [shard for shard in every if shard.number not in numbers]
    files, spans = tables.commit.files, _spans(every, numbers)
    read_through = min((shard.inbox_through for shard in chosen), default=tables.commit.number)

    def inbox(scope: Tables) -> Relation:
        """A scan for each span, since DuckDB skips row groups only for a plain range."""
        unread = tables.scan("inbox", [file for file in files.get("inbox", ()) if file.generation > read_through])
        return union(*(filtered(unread, _within("shard_key", *span)) for span in spans)) if spans else unread

    scope = tables.given(
        **{
            table: tables.scan(table, [file for file in files.get(table, ()) if file.shard in numbers])
            for table in (SHARDED if closed else ())
        },
        inbox=inbox,
        is_open_host=_in_spans("host", spans),
        is_open_url=_in_spans(_URL_KEY, spans),
        closed_urls=sum(shard.live_urls for shard in closed),
        closed_cash=sum(shard.cash for shard in closed) + tables.commit.inbox_cash,
    )
    scope.shards = tuple(chosen)
    return scope


def shards_of_urls(tables: Tables, urls: Relation) -> Sequence[Shard]:
    """The shards in which the rows of these URLs lie, or would."""
    return _shards_of_keys(tables, urls, f"unnest([host, {_URL_KEY}])")


def shards_of_hosts(tables: Tables, hosts: Relation) -> Sequence[Shard]:
    """The shards that hold all that was fetched from these hosts."""
    return _shards_of_keys(tables, hosts, "host")


def shards_to_catch_up(tables: Tables) -> Sequence[Shard]:
    """All of them, once the inbox is small. Until then, a few at a time read their links, which bounds the memory."""
    every, inbox, size = tables.commit.shards, tables.commit.files.get("inbox", ()), tables.settings.range_rows
    if sum(file.rows or 0 for file in inbox) <= size:
        return every
    unread = [shard for shard in every if shard.inbox_through < max(file.generation for file in inbox)]
    totals = accumulate(shard.urls for shard in unread)
    return [shard for shard, total in zip(unread, totals, strict=True) if total - shard.urls < size]


def first_host(shard: Shard) -> str:
    return shard.first_key.partition(" ")[0]


def are_all_open(tables: Tables) -> bool:
    return len(tables.shards) == len(tables.commit.shards)


def after_round(tables: Tables, commit_number: int, dividend: Dividend) -> tuple[Shard, ...]:
    """The open shards have read the inbox, and the closed ones are owed the dividend."""
    numbers = {shard.number for shard in tables.shards}
    return tuple(
        replace(shard, inbox_through=commit_number)
        if shard.number in numbers
        else replace(
            shard,
            kept=shard.kept * dividend.kept,
            dividend=shard.dividend + dividend.cash,
            score_dividend=shard.score_dividend * dividend.kept + dividend.score,
            cash=shard.cash + shard.live_urls * dividend.cash,
        )
        for shard in tables.commit.shards
    )


class ShardWriter:
    """Stores the open shards' new rows. It splits those that have grown too large, and joins small ones."""

    def __init__(self, tables: Tables, shards: Sequence[Shard], prefix: str) -> None:
        self._open, self._prefix = {shard.number for shard in tables.shards}, prefix
        self._tables = tables.given(is_open_url=_in_spans(_URL_KEY, _spans(shards, self._open)))
        self.shards = list(shards)

    def write(self, urls: Relation | None, documents: Relation | None) -> Files:
        """Returns all the files of both tables. One that is None has not changed."""
        tables, before, written = self._tables, set(self._open), {}
        if urls:
            self._count_and_cut(urls)
            written["shard_urls"] = urls, sql_file("expressions/shard_key").query({}, tables.value)
        if documents or self._open != before:
            written["documents"] = documents or tables["documents"], "host"
        files: Files = {}
        for table, (rows, key) in written.items():
            files[table] = tuple(file for file in tables.commit.files.get(table, ()) if file.shard not in before)
            files[table] += self._store(table, rows, key)
        return files

    def _count_and_cut(self, urls: Relation) -> None:
        size = self._tables.settings.range_rows
        if len(self.shards) == 1 and urls.rows is not None and urls.rows <= size:
            return  # a lone shard is never closed, so it needs no totals
        self._count(urls)
        if sum(shard.urls for shard in self.shards) > size:
            size = max(size // PIECES, 1)
            if large := [shard for shard in self._open_shards() if shard.urls > 2 * size]:
                self._split(urls, large, size)
            size //= 2  # or a large host's first pages would be joined to the URLs that they were just cut from
        self._join_small_shards(size)

    def _count(self, urls: Relation) -> None:
        number = _number_of("shard_key", self.shards)
        totals = {row.pop("number"): row for row in self._tables.rows("shards/shard_totals", rows=urls, number=number)}
        if not self._open.issuperset(totals):
            raise RuntimeError("a URL belongs to a shard that is not open")
        self.shards = [
            Shard(shard.number, shard.first_key, shard.inbox_through, **totals.get(shard.number, {}))
            if shard.number in self._open
            else shard
            for shard in self.shards
        ]

    def _split(self, urls: Relation, large: list[Shard], size: int) -> None:
        arguments = {"number": _number_of("shard_key", self.shards), "large": [shard.number for shard in large]}
        cuts = self._tables.run("shards/shard_cuts", rows=urls, size=size, **arguments).fetchall()
        keys = [key for (key,) in cuts if (shard := _holding(self.shards, key)) in large and key != shard.first_key]
        first_number = max(shard.number for shard in self.shards) + 1
        new = [Shard(n, key, _holding(self.shards, key).inbox_through) for n, key in enumerate(keys, first_number)]
        if new:
            self._open |= {shard.number for shard in new}
            self.shards = sorted([*self.shards, *new], key=lambda shard: shard.first_key)
            self._count(urls)

    def _join_small_shards(self, size: int) -> None:
        joined = self.shards[:1]
        for shard in self.shards[1:]:
            last = joined[-1]
            # Or else one of them would read some of the inbox twice.
            are_alike = {last.number, shard.number} <= self._open and last.inbox_through == shard.inbox_through
            # An empty shard before a large host's unfetched URLs is kept for its pages.
            is_one_spare = not shard.urls or (not last.urls and first_host(shard) == shard.first_key)
            if are_alike and (last.urls + shard.urls <= size or is_one_spare):
                totals = {name: getattr(last, name) + getattr(shard, name) for name in ("urls", "live_urls", "cash")}
                joined[-1] = replace(last, **totals)
                self._open.remove(shard.number)
            else:
                joined.append(shard)
        self.shards = joined

    def _store(self, table: str, rows: Relation, key: str) -> tuple[StoredFile, ...]:
        tables, shards = self._tables, self._open_shards()
        numbered = rows
        if len(shards) > 1 or "shard" in TABLES[table]:
            kept = "* exclude (shard)" if "shard" in TABLES[table] else "*"
            numbered = Relation(f"(select {kept}, {_number_of(key, shards)} as shard from {rows.source})")
        if len(shards) > 4:  # in order, so that each shard's file reads only its own part
            numbered = tables.keep(numbered, order_by="shard")
        return tuple(
            replace(file, shard=shard.number)
            for shard in shards
            for file in tables.store(
                table,
                filtered(numbered, f"shard = {shard.number}") if len(shards) > 1 else numbered,
                f"{self._prefix}/{table}.",
            )
            if file.rows
        )

    def _open_shards(self) -> list[Shard]:
        return [shard for shard in self.shards if shard.number in self._open]


def _shards_of_keys(tables: Tables, rows: Relation, key: str) -> Sequence[Shard]:
    if len(every := tables.commit.shards) == 1:
        return every
    keys = Relation(f"(select {key} as shard_key from {rows.source})")
    numbers = set(tables.distinct(keys, _number_of("shard_key", every)))
    return [shard for shard in every if shard.number in numbers]


def _holding(shards: Sequence[Shard], key: str) -> Shard:
    return shards[bisect_right(shards, key, key=lambda shard: shard.first_key) - 1]


def _number_of(key: str, shards: Sequence[Shard]) -> Expression:
    """SQL for the number of the shard that holds `key`, as a binary search."""
    if len(shards) == 1:
        return Expression(f"{shards[0].number}::integer")
    lower, upper = shards[: len(shards) // 2], shards[len(shards) // 2 :]
    return Expression(f"if({key} < {literal(upper[0].first_key)}, {_number_of(key, lower)}, {_number_of(key, upper)})")


def _spans(shards: Sequence[Shard], numbers: set[int]) -> list[tuple[str, str | None]]:
    """The first key and the end of each run of neighbouring shards among `numbers`."""
    ends = [*(shard.first_key for shard in shards[1:]), None]
    runs = groupby(zip(shards, ends, strict=True), lambda pair: pair[0].number in numbers)
    return [((pairs := list(run))[0][0].first_key, pairs[-1][1]) for is_open, run in runs if is_open]


def _in_spans(key: str, spans: list[tuple[str, str | None]]) -> Expression:
    return Expression("(" + (" or ".join(f"({_within(key, *span)})" for span in spans) or "false") + ")")


def _within(key: str, first: str, end: str | None) -> str:
    bounds = [f"{key} {sign} {literal(bound)}" for sign, bound in ((">=", first), ("<", end)) if bound]
    return " and ".join(bounds) or "true"
