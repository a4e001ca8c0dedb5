"""Personal ranking: a profile as relevance feedback from outside the results (Teevan, Dumais and Horvitz, 2005)."""

from collections.abc import Sequence
from dataclasses import replace

from threshr.search.analysis import tokens
from threshr.search.backend import StoredPage
from threshr.search.models.feedback import Evidence, page_terms, relevance_weight
from threshr.search.models.profiles import Profile, Profiles
from threshr.search.vocabulary import Vocabulary

GAIN = 1.0  # the page that suits the profile best has its score raised by this share
INTEREST_PAGES = 3  # a stated interest counts as this many opened pages
PARENT_SHARE = 0.5  # of a topic's weight that its parent gets
_MAX_PAGES = 100
_MAX_TERMS = 1000


def profile_evidence(profiles: Profiles, name: str, vocabulary: Vocabulary) -> Evidence:
    profile, evidence = profiles.get(name), Evidence()
    for topic, weight in profile.interests.items():
        for height, level in enumerate(reversed(topic.split("/"))):
            found = [token for token in tokens(level) if not vocabulary.is_stop_word(token)]
            evidence.add(set(vocabulary.stems(found)), INTEREST_PAGES * weight * PARENT_SHARE**height)
    for terms_of_document in profile.documents.values():
        evidence.add(terms_of_document)
    weights = _borrowed(profile, profiles.sharing(name)) | dict.fromkeys(profile.opened[-_MAX_PAGES:], 1.0)
    for page in vocabulary.backend.pages(list(weights)):
        evidence.add(page_terms(page), weights[page.url])
    return evidence


def personalise(pages: Sequence[StoredPage], evidence: Evidence, vocabulary: Vocabulary) -> list[StoredPage]:
    """Raise each page by the mean relevance weight of its terms. The profile's documents join the collection."""
    counts = [page_terms(page) for page in pages]
    holding, documents = evidence.holding, evidence.documents
    shared = {term for found in counts for term in found if term in holding}
    known = sorted(shared, key=lambda term: (-holding[term], term))[:_MAX_TERMS]
    vocabulary.look_up(("text", term) for term in known)
    weights = {
        term: relevance_weight(
            holding[term], documents, vocabulary.frequency(term) + holding[term], vocabulary.pages + documents
        )
        * holding[term] ** 0.5
        for term in known
    }
    fits = [sum(max(weights.get(t, 0), 0) * n for t, n in found.items()) / (found.total() + 20) for found in counts]
    worst, best = min(fits, default=0), max(fits, default=0)
    raised = [
        replace(page, score=page.score * (1 + GAIN * (fit - worst) / (best - worst or 1)))
        for page, fit in zip(pages, fits, strict=True)
    ]
    return sorted(raised, key=lambda page: -page.score)


def _borrowed(profile: Profile, others: Sequence[Profile]) -> dict[str, float]:
    """The pages of similar profiles, each weighted by the cosine between the two sets of opened pages."""
    own, weights = set(profile.opened), dict[str, float]()
    for other in others if profile.shares else ():
        if common := len(own.intersection(other.opened)):
            cosine = common / (len(own) * len(other.opened)) ** 0.5
            weights.update({url: max(cosine, weights.get(url, 0)) for url in other.opened if url not in own})
    return dict(sorted(weights.items(), key=lambda item: -item[1])[:_MAX_PAGES])
