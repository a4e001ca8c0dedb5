import random
from urllib.parse import urljoin

import duckdb
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from threshr.documents import read_document
from threshr.noise import NoiseModel, changed_keys, clean, explain, learn
from threshr.noise.alone import choice
from threshr.settings import HostSettings, NoiseSettings, Settings

DEFAULTS = Settings()
SITE, RATIO, OFF = NoiseSettings(), NoiseSettings(mode="ratio"), NoiseSettings(mode="off")
WORDS = "barley rye oats plough harrow sickle barn hedge ditch lamb ewe frost thaw orchard cider loft".split()  # noqa: SIM905
MENU = '<div class="a"><a href="/">Home</a> <a href="/shop">Shop</a></div>'
FOOTER = '<div class="z">Published by the Valley Society.</div>'
DB = duckdb.connect()


def prose(seed, words=30):
    return " ".join(random.Random(str(seed)).choices(WORDS, k=words)).capitalize() + "."


def read(html, path="/", using=DEFAULTS):
    return read_document(f"http://farm.test{path}", html.encode(), "text/html; charset=utf-8", using, urljoin)


def name(n):
    return prose(("name", n), 4)[:-1]


def page(n, before=MENU, after=FOOTER, inside="", body=None, using=DEFAULTS):
    body = f"<p>{prose((n, 1))}</p><p>{prose((n, 2))}</p>" if body is None else body
    content = f'<div class="m" id="page-{n}"><h1>{name(n)}</h1>{body}{inside}</div>'
    return read(f"<title>{name(n)}</title>{before}{content}{after}", f"/{n}", using)


def own_text(n):
    return f"{name(n)}\n\n{prose((n, 1))}\n\n{prose((n, 2))}"


def model_of(pages, using=SITE, previous=None):
    return learn(iter(pages), using, previous, DB)


def cleaned(pages, using=SITE):
    model = model_of(pages, using)
    assert model is not None
    return [clean(document, model, using) for document in pages]


def test_a_template_whose_words_change_from_page_to_page_is_taken_out():
    def crumbs(n):
        return f'<div class="c"><a href="/">Home</a> » <a href="/s{n}">{name(n + 50)}</a> » {name(n)}</div>'

    def pager(n):
        return f'<div class="n"><a href="/{n - 1}">{name(n - 1)}</a> <a href="/{n + 1}">{name(n + 1)}</a></div>'

    results = cleaned([page(n, MENU + crumbs(n), inside=pager(n)) for n in range(10)])
    assert [result.text for result in results] == [own_text(n) for n in range(10)]
    assert not any(results[3].link_is_content)
    assert "Valley Society" in results[3].excluded_text


def test_a_site_with_no_class_names_loses_its_menu_and_clock():
    def plain(n):
        return read(
            f'<p><a href="/">Home</a> | <a href="/shop">Shop</a></p><h1>{name(n)}</h1><p>{prose((n, 1))}</p>'
            f"<p>{prose((n, 2))}</p><p>Served at 10:{n}7</p>",
            f"/{n}",
        )

    assert cleaned([plain(n) for n in range(6)])[2].text == own_text(2)


def test_teasers_of_other_pages_are_template():
    def related(n):
        cards = (f'<div><h3><a href="/x{n}{k}">{name((n, k))}</a></h3><p>{prose((n, k), 20)}</p></div>' for k in "ab")
        return f'<div class="r">{"".join(cards)}</div>'

    assert cleaned([page(n, after=related(n)) for n in range(8)])[0].text == own_text(0)


def test_furniture_between_an_article_and_its_comments_is_template():
    def talk(n):
        posts = (
            f'<div class="c"><p>{prose((n, k))}</p><div class="b"><a href="/re">Reply</a></div></div>' for k in "ab"
        )
        return f'<div class="n"><a href="/{n + 1}">{name(n + 1)}</a></div><div class="t">{"".join(posts)}</div>'

    result = cleaned([page(n, after=talk(n), inside='<div class="s">Share this</div>') for n in range(8)])[0]
    assert result.text == f"{own_text(0)}\n\n{prose((0, 'a'))}\n\n{prose((0, 'b'))}"


def test_a_menu_is_template_though_its_heading_changes():
    def sidebar(n):
        items = "".join(f'<li><a href="/{k}">{name((n % 4, k))}</a></li>' for k in range(20))
        return f'<div class="s"><h3>{name(n + 50)}</h3><ul>{items}</ul></div>'

    assert not any(cleaned([page(n, sidebar(n)) for n in range(12)])[0].link_is_content)


def test_what_authors_repeat_amid_the_content_stays():
    def body(n):
        return (
            f'<h2>Synopsis</h2><p>{prose(n)}</p><p class="w">Wear gloves.</p><p>{prose(-n - 1)} <a href="/k">K</a></p>'
        )

    result = cleaned([page(n, body=body(n)) for n in range(8)])[0]
    assert "Synopsis" in result.text
    assert "Wear gloves." in result.text
    assert result.link_is_content == [False, False, True]


def test_text_that_differs_only_in_its_numbers_stays():
    priced = [page(n, inside=f'<div class="p">Price: £{n}.50</div>') for n in range(8)]
    assert cleaned(priced)[4].text.endswith("Price: £4.50")
    numbered = [read(f"{MENU}<h1>Field {n}</h1><p>This is the page about field {n}.</p>", f"/{n}") for n in range(8)]
    assert cleaned(numbered)[4].text == "Field 4\n\nThis is the page about field 4."


def test_a_listing_keeps_its_list():
    def listing(n):
        items = "".join(f'<li><a href="/{n}{k}">{name((n, k))}</a></li>' for k in range(5))
        return page(n, body=f'<ul class="l">{items}</ul>')

    result = cleaned([*map(listing, range(20, 32)), *map(page, range(8))])[0]
    assert result.link_is_content == [False, False, *[True] * 5]


def test_a_home_page_under_three_addresses_keeps_its_teasers():
    teasers = "".join(f'<div class="e{k}"><a href="/{k}">{name(k)}</a></div>' for k in range(4))
    homes = [read(f'<title>{title}</title>{MENU}<div class="h">{teasers}<p>Hello</p></div>') for title in "ABC"]
    assert cleaned([*homes, *map(page, range(20))])[0].link_is_content == [False, False, *[True] * 4]


def test_near_copies_are_no_evidence():
    copies = [page(1, inside=f"<p>v{n}</p>") for n in range(9)]
    assert model_of(copies) is None
    versions = [page(n, inside=f"<p>v{version}</p>") for n in range(6) for version in range(5)]
    assert all(prose((at // 5, 1)) in result.text for at, result in enumerate(cleaned(versions)))


def test_a_page_is_never_emptied_nor_robbed_of_a_region_put_to_another_use():
    model = model_of(map(page, range(8)))
    assert clean(read(FOOTER), model, SITE).text == "Published by the Valley Society."
    assert prose(0, 200) in clean(page(9, after=f'<div class="z">{prose(0, 200)}</div>'), model, SITE).text


def test_a_redesign_is_followed_and_both_templates_are_known_meanwhile():
    new = [page(n, '<div class="top"><a href="/">Start</a></div>', "") for n in range(6)]
    results = cleaned([*new, *map(page, range(6, 20))])
    assert [result.text for result in results] == [own_text(n) for n in range(20)]
    assert "body > div.z" not in model_of(new, previous=model_of(map(page, range(8)))).slots


def test_a_verdict_near_the_bar_stands():
    def sample(with_note):
        return [page(n, inside='<div class="t">Thanks for reading.</div>' * (n < with_note)) for n in range(20)]

    region = "body > div.m > div.t"
    before = model_of(sample(12))
    assert region in before.slots
    assert region not in model_of(sample(9)).slots
    assert region in model_of(sample(9), previous=before).slots
    assert region not in model_of(sample(4), previous=before).slots


def test_the_ratio_rule_takes_what_stands_on_more_than_its_share_of_pages():
    def extra(n):
        return f"<p>Sown <b>{'early' if n < 8 else n}</b> in {n}</p><p>{'seven' if n < 7 else n}</p>"

    pages = [page(n, inside=extra(n)) for n in range(10)]
    result = cleaned(pages, RATIO)[0]
    assert result.text == own_text(0) + "\n\nin 0\n\nseven"
    assert result.link_is_content == [False, False]
    assert cleaned(pages, NoiseSettings(mode="ratio", url_ratio=1))[0].link_is_content == [True, True]
    assert model_of([pages[0]] * 10, RATIO) is None


def test_selectors_overrule_the_model():
    using = Settings(hosts={"farm.test": HostSettings(include=(".z",), exclude=("h1 + p",))})
    result = clean(page(1, using=using), model_of(map(page, range(8))), SITE)
    assert result.text == f"{name(1)}\n\n{prose((1, 2))}\n\nPublished by the Valley Society."


def test_page_mode_keeps_the_heading_and_short_lines_amid_the_content():
    body = f"<p>{prose(1, 60)}</p><p>Keys hang at the bakery<br>Return them by noon</p><p>{prose(2, 60)}</p>"
    result = clean(page(1, '<nav><a href="/">Home</a></nav>', "<footer>Imprint</footer>", body=body), None, SITE)
    assert (
        result.text == f"{name(1)}\n\n{prose(1, 60)}\n\nKeys hang at the bakery\nReturn them by noon\n\n{prose(2, 60)}"
    )
    assert result.link_is_content == [False]


def test_a_table_of_contents_does_not_hide_the_sections_from_page_mode():
    titles = [prose(("title", n), 10) for n in range(12)]
    contents = "".join(f'<li><a href="#s{n}">{title}</a></li>' for n, title in enumerate(titles))
    body = "".join(f"<section><h2>{title}</h2><p>{prose(title, 60)}</p></section>" for title in titles)
    text = clean(read(f"<nav><ul>{contents}</ul></nav><main>{body}</main>"), None, SITE).text
    assert all(prose(title, 60) in text for title in titles)


def test_page_mode_keeps_a_signature_with_its_description_though_the_trees_doubt_it(monkeypatch):
    monkeypatch.setattr(choice, "_likely", lambda document, *_: [len(block.text) > 60 for block in document.blocks])
    entry = '<dl><dt class="sig" id="a{0}">field.acre{0}</dt><dd><p>{1}</p><p>{2}</p></dd></dl>'
    body = f"<p>{prose(0)}</p>" + "".join(entry.format(n, prose((n, 1), 90), prose((n, 2), 90)) for n in range(30))
    assert clean(page(1, body=body), None, SITE).text.count("field.acre") == 30


PARTS = [MENU, FOOTER, '<div class="a b"><a href="/x">X</a></div>', "<p>Thanks.</p>", '<div id="k"><p>Hi</p></div>', ""]
DESIGNS = st.lists(st.tuples(*[st.sampled_from(PARTS)] * 3), min_size=1, max_size=3)


@given(DESIGNS, DESIGNS, st.sampled_from([SITE, RATIO]))
@settings(derandomize=True, deadline=None, max_examples=25)
def test_only_pages_that_depend_on_a_changed_key_are_cleaned_differently(first, second, using):
    samples = [[page(n, *designs[n % len(designs)]) for n in range(9)] for designs in (first, second)]
    old, new = (model_of(sample, using) for sample in samples)
    assert model_of(samples[0][::-1], using) == old == NoiseModel.from_json(old.to_json())
    assert changed_keys(old, old) == set()
    assert changed_keys(None, new) is None
    for document in samples[0] + samples[1]:
        before = clean(document, old, using)
        assert changed_keys(old, new).intersection(before.depends_on) or clean(document, new, using) == before
        kept = " ".join(verdict.text for verdict in explain(document, old, using) if verdict.kept)
        assert kept.split() == before.text.split()


def test_a_change_to_one_section_leaves_the_others_alone():
    others = [page(n, after=FOOTER + '<div class="s"><a href="/buy">Buy</a></div>') for n in range(10, 15)]
    pages = [page(n) for n in range(10)]
    old, new = model_of(pages), model_of(pages + others)
    changed = changed_keys(old, new)
    assert changed.intersection(clean(others[0], old, SITE).depends_on)
    assert not changed.intersection(clean(pages[0], old, SITE).depends_on)


def test_markdown_keeps_the_structure():
    html = """<h2>Bins</h2><ol start=3><li>Glass<ul><li>Jars</li></ul></li><li>Tins</li></ol><blockquote><p>Hi</p>
        </blockquote><table><tr><th></th><th>Day</th></tr><tr><td>a|b</td><td>Friday</td></tr></table>
        <pre>```\n x</pre>"""
    assert clean(read(html), None, OFF).markdown == (
        "## Bins\n\n3. Glass\n   - Jars\n4. Tins\n\n> Hi\n\n"
        "|  | Day |\n| --- | --- |\n| a\\|b | Friday |\n\n````\n```\n x\n````"
    )


@given(
    st.sampled_from(["<p>{}</p>", "<h2>{}</h2>", "<li>{}</li>", "<pre>{}</pre>", "<table><td>{}<td>x</table>"]),
    st.lists(st.sampled_from([*"#*_`[]()!|~-+=>\\:.) 1a", "&lt;", "&amp;", "amp;", "<br>"]), max_size=12),
)
@settings(derandomize=True, deadline=None, max_examples=400)
def test_crawled_text_never_becomes_markup(wrapper, parts):
    result = clean(read(wrapper.format("".join(parts))), None, OFF)
    rendered = MarkdownIt().enable(["table", "strikethrough"]).render(result.markdown)
    assert LexborHTMLParser(rendered.replace("<br>", " ")).text().split() == result.text.split()


def test_a_failure_of_trafilatura_is_reported_and_the_scores_decide(monkeypatch):
    def fail(*_, **__):
        raise RecursionError("too deep")

    document = read(f"<nav><a href='/'>Home</a></nav><p>{prose(1)}</p>")
    assert clean(document, None, NoiseSettings(mode="page")).failure == ""
    monkeypatch.setattr("trafilatura.extract", fail)
    cleaned = clean(document, None, NoiseSettings(mode="page"))
    assert (cleaned.text, cleaned.failure) == (
        prose(1).strip(),
        "cleaner: trafilatura raised RecursionError('too deep')",
    )
