"""One step of a topical focus: learn from the pages so far, judge them, and order the URLs that they link to.

Each round learns afresh and stores its weights as Parquet, so that no model is ever unpickled.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from threshr.focus.classifier import Classifications, classify
from threshr.focus.context_graph import NO_LAYER, judge_layers
from threshr.focus.link_model import Neighbourhood, hub_quality, link_features, link_priority
from threshr.focus.mentions import words_around
from threshr.focus.taxonomy import Taxonomy
from threshr.focus.vectors import Array, Matrix, VectorSpace, centroid, counted_terms

TERMS_KEPT = 100
MAX_CONTEXT_TERMS = 100


class Page(NamedTuple):
    url: str
    title: str
    text: str
    topic: str | None = None  # if it is an example
    mark: bool | None = None
    in_language: bool | None = None


class Link(NamedTuple):
    from_url: str
    to_url: str
    anchor: str
    weight: float = 1.0


@dataclass(frozen=True, slots=True)
class Steering:
    classifications: Classifications  # this and the next two have one entry a page
    layers: Array
    hubs: Array
    urls: list[str]  # the pages, and then the other URLs that they link to
    link_priority: Array  # this and the features have one entry a URL
    features: dict[str, Array]
    terms: dict[str, float]  # what most sets the relevant pages apart


def steer(
    pages: Sequence[Page], links: Sequence[Link], taxonomy: Taxonomy, context_layers: int = 0, threshold: float = 0.5
) -> Steering | None:
    """Classify the pages and prioritise their links. Returns None while there is no positive example."""
    labels = [_label(page, taxonomy) for page in pages]
    positive, negative = (np.array([label is wanted for label in labels]) for wanted in (True, False))
    if not positive.any():
        return None
    counts = [counted_terms(page.title, page.text) for page in pages]
    space = VectorSpace(counts)
    vectors = space.vectors(counts)
    topics = [page.topic or None for page in pages]
    classifications = classify(vectors, positive, negative, taxonomy, topics, threshold)
    relevance, on_topic = classifications.weights, classifications.on_topic

    wanted = relevance * [page.in_language is not False for page in pages]
    urls, graph, page_links, anchors, contexts = _graph(pages, links)
    texts = [page.text for page in pages]
    features = link_features(Neighbourhood(space, vectors, wanted, graph, texts, page_links, anchors, contexts))
    priority, layers = link_priority(features), np.full(len(pages), NO_LAYER)
    if context_layers:
        layers = judge_layers(vectors, graph[:, : len(pages)], on_topic, context_layers)
        # A target's links are as near as the first layer's: both may lead straight to a target.
        nearness = np.where(layers == NO_LAYER, 0, context_layers + 1 - np.maximum(layers, 1))
        priority = (graph.sign().T.multiply(nearness).max(axis=1).toarray().ravel() + priority) / (context_layers + 1)
    unfetched = np.asarray(graph[:, len(pages) :].sum(axis=1)).ravel()
    hubs = hub_quality(graph, wanted) * np.log1p(unfetched)
    return Steering(
        classifications, layers, hubs, urls, priority, features, _distinctive_terms(space, vectors, relevance)
    )


def _label(page: Page, taxonomy: Taxonomy) -> bool | None:
    return page.mark if page.mark is not None or page.topic is None else taxonomy.is_good(page.topic)


class _Graph(NamedTuple):
    urls: list[str]
    links: Matrix  # from pages to URLs
    page_links: list[dict[int, str]]  # each page's anchors, by the number of their URL
    anchors: list[str]  # each URL's, as one text
    contexts: list[dict[str, float]]  # the terms around them


def _graph(pages: Sequence[Page], links: Sequence[Link]) -> _Graph:
    numbers = {page.url: number for number, page in enumerate(pages)}
    anchors: list[dict[str, None]] = [{page.title: None} for page in pages]
    contexts: list[dict[str, float]] = [{} for _ in pages]
    page_links: list[dict[int, str]] = [{} for _ in pages]
    cells: dict[tuple[int, int], float] = {}
    for from_url, to_url, anchor, weight in links:
        if (column := numbers.setdefault(to_url, len(numbers))) == len(anchors):
            anchors.append({})
            contexts.append({})
        anchors[column][anchor] = None
        if from_url != to_url:
            cells[numbers[from_url], column] = weight
            page_links[numbers[from_url]][column] = anchor
            if len(contexts[column]) < MAX_CONTEXT_TERMS:
                contexts[column] |= dict.fromkeys(words_around(pages[numbers[from_url]].text, anchor), 1.0)
    places = np.array(list(cells), dtype=np.int32).reshape(-1, 2).T
    graph = sparse.csr_matrix((list(cells.values()), tuple(places)), shape=(len(pages), len(numbers)), dtype=float)
    return _Graph(list(numbers), graph, page_links, [" ".join(texts) for texts in anchors], contexts)


def _distinctive_terms(space: VectorSpace, vectors: Matrix, relevance: Array) -> dict[str, float]:
    weights = (centroid(vectors, relevance) - centroid(vectors, 1 - relevance))[: len(space.terms)]
    return {space.terms[at]: float(weights[at]) for at in np.argsort(-np.abs(weights), kind="stable")[:TERMS_KEPT]}
