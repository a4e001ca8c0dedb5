"""Find a subject's authorities and hubs from a seed set: purify, expand, purify again and rate, repeatedly."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from threshr.focus.purify import closeness_to, clusters_of, predominant
from threshr.focus.rating import amended_hits, plain_hits
from threshr.focus.vectors import Array, Matrix, VectorSpace, counted_terms, terms_of
from threshr.urls.domains import domain_of
from threshr.urls.filters import TEXTLESS_SUFFIXES
from threshr.urls.normalise import host_of

BEST_TO_EXPAND = 20  # authorities, and as many hubs
RANK_OFFSET = 3
KEYWORD_WEIGHT = 1.0
RELEVANCE_POWER, INLINK_SHARE_POWER = 4, 0.7


@dataclass(frozen=True, slots=True)
class StoredText:
    url: str  # after redirects, and of the copy that stands for its duplicates
    title: str
    text: str
    links: tuple[str, ...]  # those that count, as sql/focus/rated_links.sql has it
    inlink_count: int  # from the crawl's other pages


class Web(Protocol):
    backlink_source: str

    def pages(self, urls: Sequence[str]) -> tuple[dict[str, StoredText], dict[str, str]]:
        """Fetch what is not stored. Returns the pages by the URL asked for, and why each of the rest is missing."""

    def backlinks(self, urls: Sequence[str]) -> list[tuple[str, str]]:
        """(from, to) for links to these URLs."""

    @property
    def background(self) -> list[tuple[str, str]]:
        """The titles and texts of some pages on any subject."""


@dataclass(frozen=True, slots=True)
class Step:
    name: str  # seed, purify, expand or rate
    iteration: int
    note: str
    kept: tuple[str, ...]
    dropped: Mapping[str, str]  # and why


@dataclass(frozen=True, slots=True)
class Rated:
    url: str
    title: str
    score: float


@dataclass(frozen=True, slots=True)
class Discovery:
    authorities: tuple[Rated, ...]
    hubs: tuple[Rated, ...]
    steps: tuple[Step, ...]
    why_empty: str = ""  # if there is no authority: the cause, and what to try


class Discoverer:
    def __init__(self, web: Web, recruits: int, on_step: Callable[[Step], None], *, plain: bool) -> None:
        self._web, self._max_recruits, self._on_step, self._is_plain = web, recruits, on_step, plain
        self._steps: list[Step] = []
        self._pages: dict[str, StoredText] = {}
        self._redirect_targets: dict[str, str] = {}
        self._keywords: list[str] = []
        self._trust: dict[str, float] = {}
        self._tried: set[str] = set()

    def run(self, seeds: Sequence[str], source: str, iterations: int, limit: int, keywords: str) -> Discovery:
        """Run discovery. Without keywords the seeds are a category, and are left out of the result."""
        only_new, self._keywords = not keywords, terms_of(keywords)
        found = self._fetch("seed", 0, f"from {source}", seeds)
        if not found:
            why = f"none of the {len(seeds):,} pages from {source} could be fetched"
            if not seeds:
                why = f"{source} has no result. Try other words, crawl more, or name an engine in focus.search_url"
            return Discovery((), (), tuple(self._steps), why)
        # Trust a search's results by their rank, and a category's pages equally.
        self._trust = {url: 1 if only_new else 1 / (RANK_OFFSET + rank) for rank, url in enumerate(found)}
        core = best = self._purify_seeds(found)
        members = list(core)
        for iteration in range(1, iterations + 1):
            recruits = self._expand(iteration, best)
            relevance, least = self._relevance_to(core)
            unlike = {url: f"similarity {relevance[url]:.3f}" for url in self._pages if relevance[url] < least}
            # A seed that was dropped is considered again, now that the core is known.
            heard = recruits + [url for url in found if url not in core and iteration == 1]
            members += (kept := [url for url in heard if url not in unlike])
            dropped = {url: unlike[url] for url in heard if url in unlike}
            self._note("purify", iteration, f"similarity to the core of at least {least:.3f}", kept, dropped)
            authorities, hubs = self._rate(
                iteration, members, np.array([relevance[url] * self._keyword_factor(url) for url in members])
            )
            best = list(dict.fromkeys(r.url for r in authorities[:BEST_TO_EXPAND] + hubs[:BEST_TO_EXPAND])) or core
        why = f"{len(members):,} pages are on the subject, but none links to another, so they cannot be rated"
        if authorities:
            why = "the category holds every authority that was reached. Try more --iterations or --recruits"
        authorities, hubs = ([r for r in rated if not (only_new and r.url in found)] for rated in (authorities, hubs))
        return Discovery(tuple(authorities[:limit]), tuple(hubs[:limit]), tuple(self._steps), why * (not authorities))

    def _fetch(self, name: str, iteration: int, note: str, urls: Sequence[str]) -> list[str]:
        pages, missing = self._web.pages(urls)
        new = {page.url: page for page in pages.values() if page.url not in self._pages}
        self._pages |= new
        self._redirect_targets |= {asked: page.url for asked, page in pages.items()}
        self._tried |= {*urls, *new}
        self._note(name, iteration, note, list(new), missing)
        return list(new)

    def _purify_seeds(self, urls: list[str]) -> list[str]:
        clusters, cutoff = clusters_of(self._vectors())
        core = [urls[at] for at in predominant(clusters, [self._trust[url] for url in urls])]
        dropped = {urls[at]: f"in a cluster of {len(c)}" for c in clusters for at in c if urls[at] not in core}
        self._note("purify", 0, f"clusters within an arc of {np.degrees(cutoff):.1f}°", core, dropped)
        return core

    def _expand(self, iteration: int, urls: list[str]) -> list[str]:
        forward = Counter(to for url in urls for to in self._pages[url].links if not _is_textless(to))
        backward = Counter(source for source, _ in self._web.backlinks(urls))
        # Linked both ways is the best sign; being linked from many alone also marks pages that everything links to.
        ties = {url: (1 + forward[url]) * (1 + backward[url]) for url in forward + backward if url not in self._tried}
        chosen = sorted(ties, key=lambda url: (-ties[url], url))[: self._max_recruits]
        note = f"forward links, and backlinks from {self._web.backlink_source}"
        return self._fetch("expand", iteration, note, chosen)

    def _vectors(self) -> Matrix:
        own = [counted_terms(page.title, page.text) for page in self._pages.values()]
        return VectorSpace(own + [counted_terms(*page) for page in self._web.background]).vectors(own)

    def _relevance_to(self, core: list[str]) -> tuple[dict[str, float], float]:
        trust = np.array([self._trust[url] if url in core else 0.0 for url in self._pages])
        cosines, least = closeness_to(self._vectors(), trust)
        return dict(zip(self._pages, cosines.tolist(), strict=True)), least

    def _keyword_factor(self, url: str) -> float:
        """From 1 for a page without the keywords, to about 5 for one that leads with them."""
        counts = counted_terms(self._pages[url].title, self._pages[url].text)
        return 1 + KEYWORD_WEIGHT * sum(counts.get(term, 0) for term in self._keywords) / (len(self._keywords) or 1)

    def _rate(self, iteration: int, urls: list[str], relevance: Array) -> tuple[list[Rated], list[Rated]]:
        numbers, pages = {url: at for at, url in enumerate(urls)}, [self._pages[url] for url in urls]
        pairs = {
            (at, numbers.get(self._redirect_targets.get(to, to), at))
            for at, page in enumerate(pages)
            for to in page.links
        }
        edges = sorted(pair for pair in pairs if pair[0] != pair[1])
        if self._is_plain:
            scores = plain_hits(len(urls), edges)
        else:
            sites, link_counts = [domain_of(host_of(url)) for url in urls], [len(page.links) for page in pages]
            # A page that the whole crawl links to is no authority on this subject in particular.
            inside = np.bincount([target for _, target in edges], minlength=len(urls))
            inlink_share = (inside + 1) / (np.maximum([page.inlink_count for page in pages], inside) + 2)
            weights = np.maximum(relevance, 1e-3) ** RELEVANCE_POWER * inlink_share**INLINK_SHARE_POWER
            scores = amended_hits(edges, sites, link_counts, weights)
        self._note(
            "rate", iteration, f"{'plain' if self._is_plain else 'amended'} HITS, {len(edges):,} links", urls, {}
        )
        authorities, hubs = (
            [Rated(urls[at], pages[at].title, float(s[at])) for at in np.argsort(-s, kind="stable") if s[at] > 0]
            for s in scores
        )
        return authorities, hubs

    def _note(self, name: str, iteration: int, note: str, kept: Sequence[str], dropped: Mapping[str, str]) -> None:
        self._steps.append(Step(name, iteration, note, tuple(kept), dropped))
        self._on_step(self._steps[-1])


def _is_textless(url: str) -> bool:
    return url.partition("?")[0].rpartition(".")[2].lower() in TEXTLESS_SUFFIXES
