"""How likely an unfetched URL is to be on topic, from the pages that link to it and from its anchors."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.preprocessing import normalize

from threshr.focus.vectors import Array, Matrix, VectorSpace, centroid, terms_of

# A logistic model, fitted by `benchmarks/focus_topics.py fit` on subjects other than those it is measured on.
WEIGHTS = {'bias': -0.35, 'relevant_parents': -1.17, 'other_parents': -0.88, 'parent_relevance': 1.47, 'attention': 1.12, 'sibling_relevance': -0.38, 'best_hub': -0.81, 'cocited': -0.59, 'parent_agreement': 0.92, 'anchor_likeness': 0.76, 'anchor_contrast': 0.91, 'anchor_record': 1.38, 'anchor_spread': -3.19, 'anchor_prominence': 1.14, 'sibling_density': -2.67, 'cocited_good': 1.98, 'cocited_bad': -0.62, 'anchor_form': 0.33, 'anchor_letters': 5.46, 'parent_concord': -0.41, 'anchor_in_parents': 1.17}
_PRIOR_RELEVANCE = 0.4


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    """The judged pages, and all that they link to. The first columns of `links` are the pages themselves."""

    space: VectorSpace
    vectors: Matrix
    relevance: Array
    links: Matrix
    anchors: Sequence[str]  # one for each column of `links`


def promise_of(evidence: dict[str, Array]) -> Array:
    promise: Array = expit(sum(WEIGHTS[name] * values for name, values in evidence.items()))
    return promise


def evidence_for(near: Neighbourhood) -> dict[str, Array]:
    """Each of WEIGHTS' features, for each column of the links."""
    return {"bias": np.ones(near.links.shape[1])} | _from_parents(near) | _from_anchors(near)


def hub_quality(links: Matrix, relevance: Array) -> Array:
    """The mean relevance of a page's fetched children, which starts from a guess based on its own."""
    to_pages = links[:, : len(relevance)]
    guess = _PRIOR_RELEVANCE * (0.25 + relevance)
    quality: Array = (to_pages @ relevance + 2 * guess) / (_row_sums(to_pages) + 2)
    return quality


def _from_parents(near: Neighbourhood) -> dict[str, Array]:
    links, relevance, page_count = near.links, near.relevance, len(near.relevance)
    inlinks = links.T.tocsr()
    parents, share = np.maximum(_row_sums(inlinks), 1e-9), 1 / np.maximum(_row_sums(links), 1)
    quality = hub_quality(links, relevance)
    # URLs with the same parents tend to be alike, so the fetched ones speak for the rest.
    profiles = normalize(inlinks @ sparse.diags(np.sqrt(share)))
    cocited = profiles @ (profiles[:page_count].T @ (relevance - 0.5))
    support = profiles @ (profiles[:page_count].T @ np.ones(page_count))
    centrality = near.vectors @ centroid(near.vectors, relevance)
    return {
        "relevant_parents": np.log1p(inlinks @ relevance),
        "other_parents": np.log1p(inlinks @ (1 - relevance)),
        "parent_relevance": inlinks @ relevance / parents,
        "attention": np.log(inlinks @ (relevance * share) + 1e-3),
        "sibling_relevance": inlinks @ quality / parents,
        "best_hub": inlinks.multiply(quality).max(axis=1).toarray().ravel(),
        "cocited": cocited / (support + 0.5),
        "cocited_good": np.log1p(profiles @ (profiles[:page_count].T @ relevance)),
        "cocited_bad": np.log1p(profiles @ (profiles[:page_count].T @ (1 - relevance))),
        "sibling_density": inlinks @ np.sqrt(links[:, :page_count] @ relevance / (_row_sums(links) + 10)) / parents,
        "parent_concord": np.log(inlinks @ (relevance**2 * share) + 1e-3) - np.log(inlinks @ ((1 - relevance) * share) + 1e-2),
        "parent_agreement": inlinks @ centrality / parents / (centrality.max() or 1),
    }


def _from_anchors(near: Neighbourhood) -> dict[str, Array]:
    relevance, page_count = near.relevance, len(near.relevance)
    anchors = near.space.vectors([_anchor_terms(anchor) for anchor in near.anchors])
    words = normalize(anchors, "l1")
    topic = centroid(near.vectors, relevance)
    holds = near.vectors.sign()
    on, off = holds.T @ relevance, holds.T @ (1 - relevance)
    rate = (relevance.sum() + 1) / (page_count + 2)
    contrast = np.log((on + 2 * rate) / (off + 2 * (1 - rate))) - np.log(rate / (1 - rate))
    # What came of following the same words before.
    followed = anchors[:page_count].sign()
    record = followed.T @ (relevance - 0.5) / (followed.T @ np.ones(page_count) + 1)
    peak = near.vectors.max(axis=0).toarray().ravel()
    return {
        "anchor_likeness": np.sqrt(anchors @ topic / (topic.max() or 1)),
        "anchor_contrast": words @ contrast,
        "anchor_record": anchors.sign() @ record,
        "anchor_spread": words @ np.sqrt(on / (relevance.sum() + 1)),
        "anchor_form": _form_odds(near),
        "anchor_letters": _letter_likeness(near),
        "anchor_in_parents": np.asarray(near.links.multiply(near.vectors @ words.T).sum(axis=0)).ravel() * 5 / np.maximum(_row_sums(near.links.T), 1e-9),
        "anchor_prominence": words @ peak * 5,
    }


def _form_odds(near: Neighbourhood) -> Array:
    """Names of one kind share a form: two capitalised words for people, one for countries."""
    forms = np.unique([_form_of(anchor) for anchor in near.anchors], return_inverse=True)[1]
    usual = np.bincount(forms) / len(forms)
    relevant = np.bincount(forms[: len(near.relevance)], near.relevance, len(usual))
    odds: Array = np.log((relevant + 5 * usual) / (near.relevance.sum() + 5) / usual)[forms]
    return odds


def _letter_likeness(near: Neighbourhood) -> Array:
    """Names of one kind share letters too: -ium, -saurus, "Battle of"."""
    counts = [_letter_runs(anchor) for anchor in near.anchors]
    runs = VectorSpace(counts).vectors(counts)
    cosines: Array = runs @ centroid(runs[: len(near.relevance)], near.relevance)
    return cosines


@lru_cache(maxsize=65_536)
def _form_of(anchor: str) -> str:
    return "".join("9" if w[0].isdigit() else "A" if w[0].isupper() else "a" if w[0].isalpha() else "." for w in anchor.split()[:4])


@lru_cache(maxsize=65_536)
def _letter_runs(anchor: str) -> dict[str, float]:
    words = anchor.casefold().split()[:8]
    return dict.fromkeys([*words, *(f"-{word[-n:]}" for word in words[-1:] for n in (2, 3, 4)), *(f"{word[:4]}-" for word in words)], 1.0)


@lru_cache(maxsize=65_536)
def _anchor_terms(anchor: str) -> dict[str, float]:
    return dict(Counter(terms_of(anchor)))


def _row_sums(matrix: Matrix) -> Array:
    return np.asarray(matrix.sum(axis=1)).ravel()
