"""Typos, prefixes, letter forms, synonyms, sorting and sections, on both back ends."""

import random
import string

import pytest

from threshr.errors import UsageError
from threshr.records.structure import Section

ANIMALS = [
    "Alpaca",
    "Cheetah",
    "Wildebeest",
    "Otter",
    "Heron",
    "Platypus",
    "Hedgehog",
    "Lynx",
    "Salamander",
    "Tortoise",
    "Walrus",
    "Chicken",
]


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


@pytest.fixture
def zoo(index):
    pages = {name: {"title": name, "text": f"{name}\n\nThe {name.lower()} lives here."} for name in ANIMALS}
    pages["wool"] = {"title": "Alpaca wool and its uses", "text": "Spinning it brings happiness. What a cheer!"}
    pages["wheat"] = "What we sow is winter wheat, the other crop."
    pages["whale"] = "What a whale: the cheat of the other sea."
    index.fill(pages)
    return index


def test_a_title_with_a_typo_in_any_letter_comes_first(zoo):
    chance, searcher = random.Random(0), zoo.searcher()
    for name in ("Alpaca", "Wildebeest", "Lynx"):
        for at in (0, 1, len(name) - 2):
            head, tail, letter = name[:at], name[at:], chance.choice(string.ascii_lowercase[20:22])
            for typo in (tail[1:], letter + tail, letter + tail[1:], tail[1] + tail[0] + tail[2:]):
                results = searcher.search(head + typo)
                assert results[0].title == name, head + typo
    results = searcher.search("Xheetah lang:en")
    assert (results.corrections, results.suggestion) == ({"Xheetah": "cheetah"}, "cheetah lang:en")
    assert marked(results[0]) == ["cheetah"]


def test_an_exact_word_is_never_corrected_and_a_neighbour_decides_between_corrections(zoo):
    assert (zoo.names("cheat"), zoo.search("cheat").corrections) == (["whale"], {})
    assert zoo.search("winter xheat").corrections == {"xheat": "wheat"}
    assert zoo.names("lives +walrsu") == ["Walrus"]
    for results in (zoo.search('"walrsu"'), zoo.search("walrsu", correct=False)):
        assert (results.total, results.corrections) == (0, {}) and "walrus" in results.suggestion


def test_a_prefix_matches_with_a_star_as_one_types_and_when_cut_short(zoo):
    assert zoo.names("alpa*") == zoo.names("al", as_you_type=True) == ["Alpaca", "wool"]
    assert zoo.names("chee*") == zoo.names("Chee", as_you_type=True) == zoo.names("Chee") == ["Cheetah", "wool"]
    assert zoo.names("alpaca w", as_you_type=True) == ["wool", "Alpaca"]
    assert zoo.names("winter whe", as_you_type=True) == ["wheat"]
    assert marked(zoo.search("happin*")[0]) == ["happiness"]
    assert zoo.names("alpaca -spin*") == ["Alpaca"] and zoo.names("alpaca +spin*") == ["wool"]
    assert zoo.names("tortiose", as_you_type=True) == ["Tortoise"]


def test_each_way_to_write_a_word_finds_and_marks_it(index):
    written = {
        "roof vents": ("en", "openRoofVents"),
        "wroclaw": ("en", "Wrocław"),
        "boeuf": ("fr", "bœuf"),
        "strasse": ("de", "Straße"),
        "ıspanak": ("tr", "Ispanak"),
        "izmir": ("tr", "İzmir"),
        "ÇOCUKLARI": ("tr", "çocukların"),
        "פרפר": ("he", "פַּרְפַּר"),
        "молоко": ("ru", "молоко́"),
        "گيلاس": ("fa", "گیلاس"),
        "کتاب": ("fa", "كِتَاب"),
    }
    padding = "Übergröße. " * 600
    index.fill({word: {"text": f"{padding}{word} here", "language": code} for code, word in written.values()})
    for query, (_, word) in written.items():
        results = index.search(query, correct=False)
        assert [hit.url for hit in results] == [index.url(word)], query
        assert marked(results[0]) == (["RoofVents"] if " " in query else [word])
    assert index.names("OPENROOFVENTS") == index.names("roofVents") == ["openRoofVents"]


FORMS = {
    "pl": {"ser": "serem", "lasy": "lasach", "maslo": "masłem"},
    "cs": {"sýr": "sýrem"},
    "hr": {"šuma": "šumama"},
    "sr": {"сир": "сиром"},
    "hi": {"लड़का": "लड़कों"},
    "id": {"baca": "membaca"},
    "uk": {"книга": "книгою", "server": "servers"},
    "sk": {"les": "lesoch"},
    "he": {"דבש": "ובדבש", "גן": "הגן", "המלך": "למלך", "ספר": "בספרים", "פייתון": "בפייתון"},
    "te": {"పుస్తకం": "పుస్తకాలు"},
    "bn": {"অধিকারের": "অধিকার", "বই": "বইটি"},
    "ur": {"کتاب": "کتابوں"},
}


@pytest.mark.parametrize("language", FORMS)
def test_a_word_is_found_and_marked_in_its_usual_forms(embedded, language):
    forms = FORMS[language]
    embedded.fill({form: {"title": form, "text": f"7, {form}.", "language": language} for form in forms.values()})
    for typed, form in forms.items():
        [hit] = embedded.search(typed, correct=False)
        assert (hit.title, marked(hit), hit.title_highlights) == (form, [form], [(0, len(form))])


def test_a_year_a_month_or_a_day_is_a_filters_value_and_years_are_a_facet(index):
    days = {"a": "2014-05-03T10:00:00Z", "b": "2014-05-31", "c": "2014-11", "d": "2015-05-03"}
    index.fill({name: {"text": "rye", "fields": {"published": day}} for name, day in days.items()})
    expected = {"2014": "abc", "2014-05": "ab", "2014-11": "c", "2014-05-03": "a", "2013": ""}
    for period, names in expected.items():
        assert "".join(sorted(index.names(f"published:{period}"))) == names
        assert index.search(f"published:{period}").notices == []
    assert index.names("rye -published:2014") == index.names("", filters={"published.year": 2015}) == ["d"]
    assert index.search("rye", facets=["published.year"]).facets == {"published.year": {"2014": 3, "2015": 1}}
    for unread in ("03.05.2014", "2014/05..", ">May"):
        assert "Write a date as 2024," in index.search(f"published:{unread}").notices[0]


def test_a_number_that_was_given_as_text_is_compared_and_sorted_as_one(embedded):
    embedded.fill({size: {"text": "rye", "fields": {"size": size}} for size in ("12.50", "9", "100")})
    assert sorted(embedded.names("size:<20")) == ["12.50", "9"]
    assert embedded.names("rye", sort="size") == ["9", "12.50", "100"]


def test_a_typo_in_an_unfinished_word_is_corrected_as_one_types(zoo):
    for typed in ("salamna", "slaaman", "salmand", "saluman", "sallama"):
        assert zoo.names(typed, as_you_type=True) == ["Salamander"], typed
    assert zoo.names("salxyz", as_you_type=True) == []


def test_synonyms_apply_to_the_query_and_the_typed_word_wins(index):
    index.fill(
        {"gnu": "A gnu.", "wildebeest": "A wildebeest.", "city": "In New York.", "york": "York is new.", "tv": "A tv."}
    )
    index.fill({"television": "Two televisions."})
    index.folder.mkdir(exist_ok=True)
    file = index.folder / "synonyms.txt"
    file.write_text("# animals\ngnu, wildebeest\nNYC, new york\ntelly, tv => television\n")
    expected = {
        "gnu": ["gnu", "wildebeest"],
        "wildebeests": ["wildebeest", "gnu"],
        "nyc": ["city"],
        "tv": ["television"],
    }
    searcher = index.searcher(synonyms="synonyms.txt")
    for query, names in (expected | {"+telly": ["television"], '"gnu"': ["gnu"]}).items():
        results = searcher.search(query, facets=["lang"])
        assert [hit.url for hit in results] == list(map(index.url, names)), query
        assert results.facets == {"lang": {"en": results.total}} and not results.corrections
    assert marked(searcher.search("nyc")[0]) == ["New", "York"]
    file.write_text("gnu, wildebeest\ntv =>\n")
    with pytest.raises(UsageError, match=r"synonyms\.txt:2: a mapping needs"):
        searcher.search("gnu")
    with pytest.raises(UsageError, match="cannot be read"):
        index.search("gnu", {"synonyms": "absent.txt"})


def test_results_sort_by_any_number_or_date_and_compare(index):
    prices = {"a": 9, "b": 20, "c": 20, "d": 100.5, "e": -1}
    dates = {"a": "2024-03-01T01:00:00+09:00", "b": "2024-02-29T20:00:00Z", "c": "2023-12-31", "d": "2025-01"}
    fields = {name: {"price": prices.get(name), "published": dates.get(name), "author": "Bo"} for name in "abcdef"}
    index.fill({name: {"text": "rye " * (1 + (name == "c")), "fields": fields[name]} for name in fields})

    def order(query, **options):
        return "".join(index.names(query, **options))

    assert (order("rye", sort="price"), order("rye", sort="-price")) == ("eacbdf", "dcbaef")
    assert "".join(order("rye", sort="price", limit=1, offset=offset) for offset in range(7)) == "eacbdf"
    assert order("rye", sort="-published", limit=4) == "dbac"
    assert index.search("rye", sort="price", limit=2).total == 6
    assert "No result has a date or a number" in index.search("rye", sort="author").notices[0]
    expected = {"price:<20": "ae", "price:<=20": "abce", "price:>20": "d", "price:>=-1": "abcde", "price:<x": ""}
    expected |= {
        "published:>2024": "d",
        "published:<2024": "c",
        "published:<2024-03": "bc",
        "published:>=2024-03": "ad",
    }
    assert {query: "".join(sorted(order(query))) for query in expected} == expected
    with pytest.raises(UsageError, match='did you mean "price"'):
        index.search("rye", sort="-prise")


def test_an_unknown_name_is_words_with_a_notice_and_exclusions_alone_list_the_rest(index):
    index.fill({"red": "The colour red.", "flag": {"text": "Pass -Wall to it.", "language": "de"}})
    results = index.search("colour:red")
    assert results.total == 1 and '"colour"' in results.notices[0]
    assert index.search("red 10:30 http://x.org").notices == []
    assert index.names("-red") == index.names("-lang:en") == index.names("-Wall") == ["flag"]


def test_counts_leave_out_the_pages_that_are_not_results(index):
    index.fill({f"p{n}": "rye bread" for n in range(30)})
    results = index.search("", like=index.url("p0"), not_relevant=[index.url("p1")], limit=1, facets=["lang"])
    assert results.total == results.facets["lang"]["en"] == 28


def test_a_hit_links_to_the_section_that_its_snippet_shows(index):
    filler = "Winter is long, and wheat is dear. " * 80
    text = f"Grain\n\n{filler}\n\nSowing\n\nWe sow winter wheat in rows.\n\nStorage\n\nKeep it dry, against weevils."
    sections = [Section(0, "Grain", "top"), Section(text.index("Sowing"), "Sowing", "s ö")]
    sections.append(Section(text.index("Storage"), "Storage", "storage"))
    index.fill({"a": {"title": "Grain", "text": text, "sections": sections}})
    expected = {"winter wheat": "#s%20%C3%B6", '"wheat in rows"': "#s%20%C3%B6", "weevil": "#storage", "grain": ""}
    hits = {query: index.search(query)[0] for query in expected}
    assert {query: hit.link.removeprefix(index.url("a")) for query, hit in hits.items()} == expected
    assert hits["weevil"].section == "Storage" and "winter wheat in rows" in hits["winter wheat"].snippet
    [passage] = index.search("weevils", passages=True)
    assert passage.snippet.endswith("in rows.\n\nStorage\n\nKeep it dry, against weevils.")
    assert (passage.link, passage.headings) == (hits["weevil"].link, ["Storage"])


def test_more_like_this_and_refinements_stay_on_the_subject(embedded):
    dump = "A dump is a backup. Restore the backup from the dump. Each backup needs a restore."
    embedded.fill({
        "dump": {"title": "Dump", "text": f"{dump} Visual compiler."},
        "building": {"title": "Building", "text": "Use the visual compiler."},
        **{f"backup{n}": {"title": "Backup", "text": "Backup and restore, by Tom Lane."} for n in range(3)},
        **{f"restore{n}": {"title": "Archive", "text": "Restore an archive, by Tom Lane."} for n in range(3)},
        **{f"other{n}": f"weather report number{n}" for n in range(40)},
    })  # fmt: skip
    assert embedded.names("", like=embedded.url("dump"))[0].startswith("backup")
    offered = {one.word for one in embedded.search("restore", refinements=8).refinements}
    assert offered and offered <= {"backup", "archive"}
