"""Feedback, diversity, refinements and personal ranking, on a query with two meanings."""

import math

import pytest

from threshr.errors import UsageError
from threshr.search.models.feedback import relevance_weight

CARS = {f"car{n}": f"the old jaguar engine sedan gearbox dealer motor trim{n}" for n in range(6)}
CATS = {f"cat{n}": f"the old jaguar jungle predator prey feline rainforest spots river{n}" for n in range(3)}


@pytest.fixture
def jaguars(index):
    others = {f"other{n}": f"weather report number{n} and rain" for n in range(40)}
    index.fill({**CARS, **CATS, "leopard": "leopard jungle predator prey feline", **others})
    return index


def kinds(names):
    return [name[:3] for name in names]


def test_the_relevance_weight_is_robertson_and_sparck_jones():
    r, relevant, n, pages = 3, 4, 10, 1000
    odds = ((r + 0.5) / (relevant - r + 0.5)) / ((n - r + 0.5) / (pages - n - relevant + r + 0.5))
    assert relevance_weight(r, relevant, n, pages) == pytest.approx(math.log(odds))
    assert relevance_weight(r, relevant, n, pages, s=2, rejected=3) < math.log(odds)


def test_the_binary_model_sums_the_weights_of_the_terms_present(jaguars):
    hits = jaguars.search("jaguar jungle", {"model": "bim", "boost": "off"}, limit=20)
    jaguar, jungle = (math.log((50 - n + 0.5) / (n + 0.5)) for n in (9, 4))
    assert [hit.score for hit in hits] == pytest.approx([jaguar + jungle] * 3 + [jungle] + [jaguar] * 6, rel=1e-5)


def test_feedback_reweights_and_expands(jaguars):
    assert kinds(jaguars.names("jaguar")) == ["car"] * 6 + ["cat"] * 3
    names = jaguars.names("jaguar", relevant=[jaguars.url("cat0")], not_relevant=[jaguars.url("car0")])
    assert kinds(names[:4]) == ["cat", "cat", "cat", "leo"]
    assert "car0" not in names
    assert "leopard" in jaguars.names("rainforest", {"pseudo_feedback": 3})
    assert kinds(jaguars.names("", like=jaguars.url("cat0"), limit=3)) == ["cat", "cat", "leo"]
    with pytest.raises(UsageError, match="not in the index"):
        jaguars.search("jaguar", relevant=[jaguars.url("absent")])


def test_diversity_and_refinements_offer_the_other_meaning(jaguars):
    hits = jaguars.search("jaguar", diverse=True)
    assert "cat" in kinds(hit.url.rpartition("/")[2] for hit in hits)[:3]
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    best = jaguars.search("jaguar", refinements=3).refinements[0]
    assert kinds(jaguars.names(best.query)) == ["cat"] * 3


def test_each_kind_of_profile_raises_its_own_meaning(jaguars, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "trip.html").write_text("<p class='engine sedan'>Predators of the rainforest</p>")
    profiles = jaguars.searcher().profiles
    profiles.add("stated", interests={"jungle/big animals": 2})
    profiles.add("reader", opened=[jaguars.url("leopard")])
    profiles.add("writer", documents=tmp_path / "notes")
    for name in profiles.names():
        assert kinds(jaguars.names("jaguar", profile=name, limit=3)) == ["cat"] * 3
    assert kinds(jaguars.names("jaguar", limit=1)) == ["car"]


def test_only_profiles_that_share_lend_and_borrow(jaguars):
    profiles = jaguars.searcher().profiles
    profiles.add("ann", opened=[jaguars.url("other1")], shares=True)
    profiles.add("bo", opened=[jaguars.url("other1"), jaguars.url("leopard")])
    assert kinds(jaguars.names("jaguar", profile="ann", limit=1)) == ["car"]
    profiles.add("bo", shares=True)
    assert kinds(jaguars.names("jaguar", profile="ann", limit=1)) == ["cat"]
    profiles.erase("bo")
    assert kinds(jaguars.names("jaguar", profile="ann", limit=1)) == ["car"]


@pytest.mark.parametrize("name", ["../outside", "", "a/b", "x" * 65])
def test_a_profile_name_cannot_leave_its_folder(embedded, name):
    with pytest.raises(UsageError, match="cannot be a profile's name"):
        embedded.searcher().profiles.add(name)
