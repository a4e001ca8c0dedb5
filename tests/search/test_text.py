"""Properties of analysis, query syntax and tags."""

from hypothesis import given, settings
from hypothesis import strategies as st

from threshr.records.search import IndexDocument
from threshr.search.analysis import MAX_TERM_CHARS, stem, stems, tokens, words
from threshr.search.priors import listing_factor
from threshr.search.syntax import TypedQuery, parse_query
from threshr.search.tags import filter_clause, page_tags

quick = settings(derandomize=True, deadline=None, max_examples=300)
texts = st.text(st.sampled_from("abcC+#._-: \n1éİß天気ﬁ") | st.characters(codec="utf-8"))
numbers = st.floats(-1e300, 1e300) | st.integers(-(10**6), 10**6)


@quick
@given(texts, st.sampled_from(["en", "de", "tr", "zh", ""]))
def test_a_query_and_a_page_with_the_same_text_have_the_same_stems(text, language):
    assert stems(text, language).split() == [stem(token, language) for token in tokens(text)]
    assert all(len(word) <= MAX_TERM_CHARS for word in words(text).split())


@quick
@given(st.text(st.sampled_from('ab -":')))
def test_no_word_of_a_query_is_lost(typed):
    query = parse_query(typed)
    assert sorted("".join(tokens(" ".join([query.text, *query.exclusions])))) == sorted("".join(tokens(typed)))


def test_operators_are_told_from_text():
    assert parse_query('a-b -c "d e" site:x.org --eval std::map http://y.org note:this -lang:de') == TypedQuery(
        "a-b d e --eval std::map http://y.org note:this",
        ["d e"],
        ["c"],
        {"site": ["x.org"]},
        [("lang", "de")],
        unknown={"note": ["this"]},
    )
    assert parse_query("-a -b") == TypedQuery(exclusions=["a", "b"])


@quick
@given(numbers, numbers, numbers)
def test_a_range_holds_exactly_the_numbers_within_it(value, low, high):
    tags = page_tags(IndexDocument("doc:1", "", "", fields={"n": value}))
    matched = any(part.low <= tag <= part.high for part in filter_clause("n", f"{low}..{high}") for tag in tags)
    assert matched == (low <= value <= high)


def test_only_a_listing_address_with_links_is_demoted():
    def factor(path, link_share=0.1):
        return listing_factor(IndexDocument(f"https://example.org{path}", "", "", link_share=link_share))

    assert {factor(path) for path in ("/tag/rye/", "/2015/", "/blog/2015/09/index.html", "/news/page/2")} == {0.4}
    assert {factor(path) for path in ("/node/2015", "/2015/09/rye/", "/category/news/rye", "/archives/123")} == {1}
    assert factor("/page/7", link_share=0) == 1


@quick
@given(
    st.text("אבגהוכלמשםתabcłąкиїबा্বই1", min_size=1, max_size=12), st.sampled_from(["he", "pl", "uk", "hi", "bn", "sr"])
)
def test_every_stemmer_gives_one_term_for_each_token(text, language):
    assert len(stems(text, language).split()) == len(tokens(text))
