"""What a search does, on both back ends."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from threshr.errors import UsageError

FILLER = {f"filler{n}": f"Nothing of note on sheet {n}." for n in range(10)}


def test_a_large_index_spares_only_the_pairs_that_tell_nothing(index, monkeypatch):
    monkeypatch.setattr("threshr.search.ranking.LARGE_INDEX", 10)
    usual = {f"usual{n}": f"bread sheet {n} butter" for n in range(30)}
    index.fill(usual | {"apart": "bread plum jar butter", "together": "bread butter jar plum"})
    asked, retrieve = [], index.backend.retrieve
    monkeypatch.setattr(index.backend, "retrieve", lambda plan, *a, **k: asked.append(plan) or retrieve(plan, *a, **k))
    assert index.names("bread butter")[0] == index.names("bread butter jar")[0] == "together"
    in_text = {part.terms for clause in asked[-1].scored for part in clause if part.field == "text"}
    assert ("butter", "jar") in in_text and ("bread", "butter") not in in_text


def test_titles_headings_anchors_and_addresses_outrank_a_mention(index):
    text = "A note on barley and on much else."
    index.fill({
        "mention": text,
        "title": {"text": text, "title": "Barley"},
        "heading": {"text": text, "headings": ["Barley"]},
        "anchor": {"text": text, "anchors": [("barley", 3)]},
        "barley": text,
        **FILLER,
    })  # fmt: skip
    assert index.names("barley")[4:] == ["mention"]


def test_a_phrase_beats_nearness_which_beats_distance(index):
    padding = "one two three four five six seven eight nine ten"
    index.fill({
        "far": f"so far winter {padding} wheat",
        "near": f"so far winter {padding.replace('two', 'two wheat')}",
        "phrase": f"so far winter wheat {padding}",
        **FILLER,
    })  # fmt: skip
    assert index.names("winter wheat") == ["phrase", "near", "far"]
    assert index.names('"winter wheat"') == index.names("“winter wheat”") == ["phrase"]
    assert sorted(index.names('wheat -"winter wheat"')) == ["far", "near"]


def test_each_page_is_stemmed_in_its_own_language(index):
    index.fill({
        "en": "The dogs were running.",
        "de": {"text": "Die alten Häuser.", "language": "de"},
        "it": {"text": "Le elezioni all'università.", "language": "it"},
        "ru": {"text": "Интересные книги.", "language": "ru"},
        "hi": {"text": "सभी मनुष्यों को स्वतन्त्रता", "language": "hi"},
        "ja": {"text": "東京都の天気は晴れです", "language": "ja"},
        "zh": {"text": "使用Python编写搜索引擎，猫很可爱", "language": "zh"},
        "ko": {"text": "서울의 날씨는 맑습니다", "language": "ko"},
    })  # fmt: skip
    expected = {"runs": "en", "Haus": "de", "elezione": "it", "universita": "it", "книга": "ru", "मनुष्यों": "hi"}
    expected |= {"東京の天気": "ja", "搜索": "zh", "猫": "zh", '"猫"': "zh", "python": "zh", "날씨": "ko"}
    assert {query: index.names(query) for query in expected} == {query: [name] for query, name in expected.items()}


def test_identifiers_are_found_whole_and_by_part(index):
    index.fill({
        "dotted": "Call os.path.join here.",
        "apart": "The path of an os, a vector and an std; eval in C.",
        "scoped": "Use std::vector<int> in C++.",
        "option": "Pass --eval to it, or use += in C#.",
    })  # fmt: skip
    best = {"os.path": "dotted", "join": "dotted", "std::vector": "scoped", "--eval": "option", "+=": "option"}
    assert {query: index.names(query)[0] for query in best} == best
    assert (index.names("c++"), index.names("c#")) == (["scoped"], ["option"])


def test_operators_filter_and_anything_else_is_text(index):
    index.fill({
        "https://docs.example.org:8443/guide/rye": "rye bread",
        "https://other.net/rye.pdf": {"text": "rye whisky", "type": "pdf", "language": "de"},
    })  # fmt: skip
    guide, pdf = ["https://docs.example.org:8443/guide/rye"], ["https://other.net/rye.pdf"]
    for site in ("example.org", "DOCS.example.org:8443", "https://docs.example.org:8443/guide/"):
        assert index.names(f"rye site:{site}") == guide
    assert index.names("rye -whisky") == index.names("rye -type:pdf") == guide
    assert index.names("rye lang:de") == index.names("type:PDF") == index.names("-bread") == pdf
    assert index.names("rye site:ample.org") == index.names("") == index.names("the") == []
    assert len(index.names("rye -whisky", plain=True)) == len(index.names('rye" (title:[')) == 2


def test_no_typed_text_is_an_error(index):
    index.fill({"a": {"text": "Ärger İstanbul c++ 天気 ﬁne rye", "fields": {"n": 1}}})
    pieces = st.sampled_from(
        ['"', "-", " ", ":", "site:", "n:", "..", "rye", "天", "\\", "*", "<", "ß", "rey", "\0", "\ud800", "1"]
    )

    @settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
    @given(st.lists(pieces | st.text(max_size=4)).map("".join), st.booleans())
    def check(query, as_you_type):
        for hit in index.search(query, facets=["n"], refinements=3, as_you_type=as_you_type):
            assert all(0 <= start < end <= len(hit.snippet) for start, end in hit.highlights)

    check()
    assert index.names("rye " + " ".join(f'w{n} -"x{n} y"' for n in range(3000))) == ["a"]


def test_typed_fields_filter_and_facet(index):
    index.fill({
        "a": {"text": "rye", "fields": {"price": 9, "author": "Ann Lee", "published": "2020-03-01", "new": True}},
        "b": {"text": "rye", "fields": {"price": 10.5, "author": "Bo", "published": "2022-07-09", "tag": ["x", "y"]}},
        "c": {"text": "rye", "fields": {"price": -3, "author": "Bo", "nested": {"left": "out"}}},
        "d": {"text": "oats", "fields": {"author": "Cy"}},
    })  # fmt: skip
    expected = {"price:9..11": "ab", "price:..9": "ac", "price:9.0": "a", 'author:"ann lee"': "a", "new:true": "a"}
    expected |= {"published:2021..": "b", "published:2020-01..2020-03": "a", "tag:y": "b", "price:11..9": ""}
    assert {query: "".join(sorted(index.names(f"rye {query}"))) for query in expected} == expected
    assert sorted(index.names("", filters={"author": ["Cy", "Ann Lee"]})) == ["a", "d"]
    assert index.search("rye", filters={"price": 10.5})[0].fields["tag"] == ["x", "y"]
    facets = index.search("rye", limit=1, facets=["author", "host"]).facets
    assert list(facets["author"].items()) == [("Bo", 2), ("Ann Lee", 1)]
    assert facets["host"] == {"example.org": 3}
    with pytest.raises(UsageError, match='did you mean "author"'):
        index.search("rye", facets=["autor"])


def test_pages_of_results_neither_overlap_nor_skip(index):
    index.fill({f"p{n}": {"text": "rye " + "x " * (n % 7), "boost": n % 5} for n in range(300)})
    pages = [index.search("rye", limit=40, offset=offset) for offset in range(0, 320, 40)]
    assert [hit.url for page in pages for hit in page] == [hit.url for hit in index.search("rye", limit=300)]
    assert [hit.rank for page in pages for hit in page] == list(range(1, 301))
    assert {page.total for page in pages} == {300}
    with pytest.raises(UsageError, match="10,000"):
        index.search("rye", offset=10_000)


def test_the_boost_is_gentle_by_default_and_moves_without_the_text(index):
    index.fill(
        {"strong": "a b rye rye rye rye rye rye", "weak": "a b rye and oats", "twin": "a b rye and oats", **FILLER}
    )
    assert index.backend.apply([], {index.url("twin"): 50.0}, [], 2.0) == {}

    def scores(mode):
        return {hit.url.rpartition("/")[2]: hit.score for hit in index.search("rye", {"boost": mode})}

    assert list(scores("saturate")) == ["strong", "twin", "weak"]
    assert scores("saturate")["twin"] == pytest.approx(scores("off")["twin"] * (1 + 0.3 * 50 / 52), rel=1e-5)
    assert scores("multiply")["twin"] == pytest.approx(scores("off")["weak"] * 50, rel=1e-5)


def test_a_large_boost_lifts_a_page_from_any_depth(index):
    index.fill({**{f"p{n}": "rye rye" for n in range(400)}, "deep": {"text": "x y z " * 20 + "rye", "boost": 1e4}})
    assert index.names("rye", {"boost": "multiply"}, limit=1) == ["deep"]


def test_a_listing_ranks_below_the_article_that_it_lists(index):
    title = "Threshing by hand"
    index.fill({
        "2020/05/post": {"title": title, "text": f"{title}\n" + "A flail beats the grain loose. " * 20},
        "tag/threshing/": {"title": "Threshing", "text": f"{title}\nA flail", "headings": [title], "link_share": 0.1},
        "contents": {"title": "Contents", "text": f"{title}\nWinnowing", "link_share": 0.9},
        "news": {"title": "News", "text": f"{title}\nA flail", "headings": [title], "kind": "listing"},
        **FILLER,
    })  # fmt: skip
    assert index.names(title)[0] == "2020/05/post"
    assert index.names("news")[0] == "news"


def test_template_text_is_found_only_in_quotes_and_only_if_no_page_has_it_as_content(index):
    index.fill({"footer": {"text": "Oats.", "excluded_text": "Call 5550199"}, "contact": "Our number is 5550199."})
    assert index.names("5550199") == index.names('"5550199"') == index.names("call number") == ["contact"]
    assert index.search("5550199").notices == index.search('"5550199"').notices == []
    plain, quoted = index.search("call"), index.search('"call 5550199"')
    assert plain.total == 0 and "only in a menu" in plain.notices[0] and "in quotes" in plain.notices[0]
    assert [hit.url for hit in quoted] == [index.url("footer")] and "These pages have it in a menu" in quoted.notices[0]
    assert index.names('"call"') == index.names("oats +call") == ["footer"]
    assert index.names('"call"', {"excluded_weight": 0}) == []


def test_a_snippet_shows_the_passage_with_the_most_words(index):
    index.fill({"a": "Ölmühle queries. " + "Padding here. " * 50 + "Then <b>a\tslow query</b> ran. " + "More. " * 90})
    [hit] = index.search("slow queries")
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["slow", "query"]
    assert "<b>a slow query</b>" in hit.snippet
    assert len(hit.snippet) < 230


def test_a_misspelt_word_gets_the_commonest_near_spelling(index):
    index.fill({"a": "configuration of barley", "b": "barley and barely", "c": "harvested"})
    assert index.search("barlye configuraton lang:en").suggestion == "barley configuration lang:en"
    assert [index.search(query).suggestion for query in ("barley", "harvesting", "zzzzzz")] == [None] * 3


def test_changes_are_safe_to_repeat_and_a_rebuild_replaces_everything(index):
    index.fill({})
    assert index.names("rye") == []
    index.fill({"changed": "rye", "gone": "rye", "kept" + "x" * 3000: "rye"})
    for _ in range(2):
        assert index.backend.apply([index.page("changed", "oats")], {}, [index.url("gone")], 1.0) == {}
        assert (index.names("rye"), index.names("oats")) == (["kept" + "x" * 3000], ["changed"])
    assert index.rebuild([index.page("changed", "rye"), index.page("new", "rye")]) == {}
    assert sorted(index.names("rye oats")) == ["changed", "new"]


@pytest.mark.parametrize(
    ("query", "options", "said"),
    [
        ("rye " * 1001, {}, "4,000 characters"),
        (" ".join(f"w{n}" for n in range(129)), {}, "128 words"),
        ('"' + "rye oats " * 65 + '"', {}, "128 words"),
        ("rye" + " -oats" * 33, {}, "32 operators"),
        ("rye" + " +oats" * 33, {}, "32 operators"),
        ("ry* oa* ba* wh* mi*", {}, "4 words"),
        ("rye site:" + "x" * 257, {}, "256 characters"),
        ("rye -site:" + "x" * 257, {}, "256 characters"),
        ("rye", {"filters": {"lang": ["en"] * 101}}, "100 values"),
        ("rye", {"passages": True, "offset": 15}, "20 best pages"),
    ],
    ids=range(10),
)
def test_a_search_says_what_it_left_out(embedded, query, options, said):
    embedded.fill({f"p{n}": "rye oats" for n in range(21)})
    assert any(said in notice for notice in embedded.search(query, **options).notices)
    assert embedded.search("rye" + " -barley" * 32, passages=True).notices == []


def test_a_search_for_passages_names_a_page_that_has_too_many(embedded, monkeypatch):
    monkeypatch.setattr("threshr.search.presenting.MAX_PASSAGES", 2)
    embedded.fill({"long": "\n\n".join(["rye and oats " * 40] * 3), "short": "rye"})
    [notice] = embedded.search("rye", passages=True).notices
    assert "first 2 passages of https://example.org/long" in notice
