"""How promising an unfetched URL is, from the pages that link to it and from its anchors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.preprocessing import normalize

from threshr.focus.mentions import NEIGHBOUR_MARKS, anchor_terms, forms_of, places_in_prose, word_parts
from threshr.focus.vectors import Array, Matrix, VectorSpace, centroid

# A logistic model, fitted by `benchmarks/focus_topics.py fit` on subjects other than those it is measured on.
# The features overlap, so one weight's sign means little by itself.
WEIGHTS = {
    "other_parents": -1.29,
    "attention": 0.83,
    "sibling_relevance": 3.87,
    "anchor_likeness": 2.41,
    "anchor_contrast": 0.5,
    "anchor_record": 3.86,
    "anchor_spread": -4.93,
    "sibling_density": -3.67,
    "cocited_good": 1.28,
    "anchor_form": 0.43,
    "anchor_letters": 5.13,
    "parent_concord": -0.43,
    "popularity_odds": 0.12,
    "context_likeness": 0.47,
    "form_record": 1.43,
    "anchor_grammar": 0.87,
    "parent_agreement": -1.08,
    "popularity_pull": 0.15,
    "cocited": -1.59,
    "context_topic": 2.47,
    "sibling_names": 0.14,
    "parent_count": -0.44,
    "company": 1.64,
    "place_odds": 0.2,
}
_PRIOR_RELEVANCE = 0.4
_NEAR_LETTERS, _LEAD_LETTERS = 50, 400
_PRIOR_PAGES = 5  # a rate starts from what is usual, counted as this many pages


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    """The judged pages, and all that they link to. The first columns of `links` are the pages themselves."""

    space: VectorSpace
    vectors: Matrix
    relevance: Array
    links: Matrix
    texts: Sequence[str]
    page_links: Sequence[Mapping[int, str]]  # for each page, the anchor that it gives to each column of `links`
    anchors: Sequence[str]  # this and the next have one entry for each column of `links`
    contexts: Sequence[Mapping[str, float]]


def promise_of(evidence: dict[str, Array]) -> Array:
    promise: Array = expit(sum(WEIGHTS[name] * values for name, values in evidence.items()))
    return promise


def evidence_for(near: Neighbourhood) -> dict[str, Array]:
    """Each of WEIGHTS' features, for each column of the links."""
    return _from_parents(near) | _from_anchors(near) | _from_kinds(near) | _from_places(near)


def hub_quality(links: Matrix, relevance: Array) -> Array:
    """The mean relevance of a page's fetched children, which starts from a guess based on its own."""
    to_pages = links[:, : len(relevance)]
    guess = _PRIOR_RELEVANCE * (0.25 + relevance)
    quality: Array = (to_pages @ relevance + 2 * guess) / (_row_sums(to_pages) + 2)
    return quality


def _from_parents(near: Neighbourhood) -> dict[str, Array]:
    links, relevance, page_count = near.links, near.relevance, len(near.relevance)
    inlinks, link_counts = links.T.tocsr(), _row_sums(links)
    parents, share = np.maximum(_row_sums(inlinks), 1e-9), 1 / np.maximum(link_counts, 1)
    # URLs with the same parents tend to be alike, so the fetched ones speak for the rest.
    profiles = normalize(inlinks @ sparse.diags(np.sqrt(share)))
    for_it, against_it = inlinks @ (relevance**2 * share), inlinks @ ((1 - relevance) * share)
    sure = (relevance == 1) * (parents[:page_count] > 1e-9)
    centrality, popularity = near.vectors @ centroid(near.vectors, relevance), np.log1p(inlinks @ relevance)
    support = profiles @ (profiles[:page_count].T @ np.ones(page_count))
    return {
        "parent_count": popularity,
        "parent_agreement": inlinks @ centrality / parents / (centrality.max() or 1),
        "cocited": profiles @ (profiles[:page_count].T @ (relevance - 0.5)) / (support + 0.5),
        "other_parents": np.log1p(inlinks @ (1 - relevance)),
        "attention": np.log(inlinks @ (relevance * share) + 1e-3),
        "parent_concord": np.log(for_it + 1e-3) - np.log(against_it + 1e-2),
        "sibling_relevance": inlinks @ hub_quality(links, relevance) / parents,
        "sibling_density": inlinks @ np.sqrt(links[:, :page_count] @ relevance / (link_counts + 10)) / parents,
        "cocited_good": np.log1p(profiles @ (profiles[:page_count].T @ relevance)),
        # Some subjects' pages are much linked to, and others' hardly at all.
        "popularity_pull": popularity * (popularity[:page_count] @ (relevance == 1)) / max((relevance == 1).sum(), 1),
        "popularity_odds": _odds(np.log2(1 + 2 * (inlinks @ relevance)).astype(int), sure),
    }


def _from_anchors(near: Neighbourhood) -> dict[str, Array]:
    relevance, page_count = near.relevance, len(near.relevance)
    anchors = near.space.vectors([anchor_terms(anchor) for anchor in near.anchors])
    words, topic, holds = normalize(anchors, "l1"), centroid(near.vectors, relevance), near.vectors.sign()
    on, off = holds.T @ relevance, holds.T @ (1 - relevance)
    rate = (relevance.sum() + 1) / (page_count + 2)
    contrast = np.log((on + 2 * rate) / (off + 2 * (1 - rate))) - np.log(rate / (1 - rate))
    # What came of following the same words before.
    followed = anchors[:page_count].sign()
    record = followed.T @ (relevance - 0.5) / (followed.T @ np.ones(page_count) + 1)
    return {
        "anchor_likeness": np.sqrt(anchors @ topic / (topic.max() or 1)),
        "anchor_contrast": words @ contrast,
        "anchor_record": anchors.sign() @ record,
        "anchor_spread": words @ np.sqrt(on / (relevance.sum() + 1)),
    }


def _from_kinds(near: Neighbourhood) -> dict[str, Array]:
    """Whether a URL is named and mentioned in the way that the relevant pages are."""
    relevance, page_count = near.relevance, len(near.relevance)
    forms = np.unique(forms_of(near.anchors, near.texts), return_inverse=True)[1]
    tried, size = forms[:page_count], forms.max() + 1
    record = np.bincount(tried, relevance - relevance.mean(), size) / (np.bincount(tried, minlength=size) + 2)
    parts, contexts = _vectors([word_parts(anchor) for anchor in near.anchors]), near.space.vectors(near.contexts)
    grammar = _vectors([{word: 1.0 for word in words if word[0] in NEIGHBOUR_MARKS} for words in near.contexts]).sign()
    grammar = normalize(grammar, "l1")
    usual = (grammar.T @ np.ones(len(forms)) + 0.1) / len(forms)
    seen = grammar[:page_count].T @ relevance
    form_odds, letters = _odds(forms, relevance), parts @ centroid(parts[:page_count], relevance)
    listing = normalize(near.links, "l1") @ (form_odds / 2 + 5 * letters)
    return {
        "sibling_names": normalize(near.links.T, "l1") @ listing,
        "context_topic": contexts @ centroid(near.vectors, relevance),
        "anchor_form": form_odds,
        "form_record": record[forms],
        "anchor_letters": letters,
        "anchor_grammar": grammar @ np.log((seen + 0.5) / (usual * seen.sum() / usual.sum() + 0.5)),
        "context_likeness": contexts @ centroid(contexts[:page_count], relevance),
    }


def _from_places(near: Neighbourhood) -> dict[str, Array]:
    """A sentence names like with like, so a link is judged by the fetched links beside it, and by how early it is."""
    relevance, page_count = near.relevance, len(near.relevance)
    company, earliest = np.zeros(len(near.anchors)), np.full(len(near.anchors), np.inf)
    for text, links in zip(near.texts, near.page_links, strict=True):
        if links:
            columns, (starts, ends) = np.array(list(links)), places_in_prose(text, tuple(links.values()))
            fetched = columns < page_count
            gaps = np.maximum(starts[:, None] - ends[fetched], starts[fetched] - ends[:, None])
            nearness = np.exp(-np.where(gaps >= 0, gaps, np.inf) / _NEAR_LETTERS)
            company[columns] += nearness @ (relevance[columns[fetched]] - _PRIOR_RELEVANCE)
            earliest[columns] = np.fmin(earliest[columns], starts)
    is_linked = _row_sums(near.links.T)[:page_count] > 0
    places = np.digitize(earliest, [_LEAD_LETTERS, np.inf])
    return {"company": np.tanh(company / 2), "place_odds": _odds(places, relevance * is_linked)}


def _odds(kinds: Array, relevance: Array) -> Array:
    """How much commoner each URL's kind is among the relevant pages than among all URLs, as a logarithm."""
    usual = (np.bincount(kinds) + 0.1) / len(kinds)
    relevant = np.bincount(kinds[: len(relevance)], relevance, len(usual))
    odds: Array = np.log((relevant + _PRIOR_PAGES * usual) / (relevance.sum() + _PRIOR_PAGES) / usual)[kinds]
    return odds


def _vectors(counts: list[dict[str, float]]) -> Matrix:
    return VectorSpace(counts).vectors(counts)


def _row_sums(matrix: Matrix) -> Array:
    return np.asarray(matrix.sum(axis=1)).ravel()
