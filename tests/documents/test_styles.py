"""How a page reads under its styles. tests/fetching/test_sheets.py has the fetching of them."""

import pytest
import tinycss2
from hypothesis import given, settings
from hypothesis import strategies as st

from threshr import extract
from threshr.documents import read_document
from threshr.documents.styles.sheets import parse_sheet, statements
from threshr.settings import Settings
from threshr.urls.harm.links import judge_links
from threshr.urls.normalise import Normaliser

STRIKE = "{text-decoration: line-through}"
APART = "<style>.w {display: inline-block; margin-right: .3em}</style>"
FILLER = "<p>The rick is thatched before the autumn rains, and roped down against the gales of the winter.</p>"


def read(html):
    document = read_document("http://farm.test/", html.encode(), "text/html", Settings(), Normaliser().resolve)
    assert not document.error
    return document


def text_of(html):
    return "|".join(block.text for block in read(html).blocks)


def words(*parts):
    return "".join(f'<span class="w">{part}</span>' for part in parts)


@pytest.mark.parametrize(
    ("css", "is_struck"),
    [
        (f".a {STRIKE}", True),
        (f"h1, span.a, .z:hover {STRIKE}", True),
        (f".a.b {STRIKE}", True),
        (f".row .a {STRIKE}", True),
        (f".row > p > span {STRIKE}", True),
        (f".w-1\\/2 {STRIKE}", True),
        (".a {TEXT-DECORATION-LINE: underline LINE-THROUGH}", True),
        (f"@media print, only screen {{ .a {STRIKE} }}", True),
        (f"@layer base; @layer last {{ .z {{color: red}} .a {STRIKE} }}", True),
        (f'/* }} */ .z {{content: "}}"; background: url(a\\"{{.png)}} .a {STRIKE}', True),
        (f"#was {STRIKE}", True),
        (f"#box span {STRIKE}", True),
        (f"span#was.a {STRIKE} .row .a.b {{text-decoration: none}}", True),
        (f"#was {{text-decoration: none}} .row .a.b {STRIKE}", False),
        (f"#a, .was, b#was, #box > #was, #1 {STRIKE}", False),
        (f"span.a {STRIKE} .a {{text-decoration: none}}", True),
        (".a {text-decoration: line-through !important} .row .a {text-decoration: none}", True),
        (f".a {STRIKE} .b {{text-decoration: none}}", False),
        (f".row .a {{text-decoration: none}} .a {STRIKE}", False),
        (f"b.a, .a.z, .z .a, .row > .a, .A {STRIKE}", False),
        (f".a:hover, .a::after, .a[open], .b + .a, :not(.z, .a, .y), span {STRIKE}", False),
        (f"@media print {{ .a {STRIKE} }}", False),
        (f"@media screen and (max-width: 30em) {{ .z {{color: red}} .a {STRIKE} }}", False),
        (f".a {{ color: red; &:hover {STRIKE} }}", False),
        (f"</style><style media=print>.a {STRIKE}", False),
    ],
)
def test_which_rules_count(css, is_struck):
    page = f'<style>{css}</style><div class="row" id=box><p><span id="was" class="a b w-1/2">£9</span> £7</p></div>'
    assert text_of(page) == ("~~£9~~ £7" if is_struck else "£9 £7")


def test_an_element_s_own_style_overrides_the_sheet():
    assert text_of(f'<style>.a {STRIKE}</style><b class="a" style="text-decoration: none">£9</b>') == "£9"


@pytest.mark.parametrize(
    ("css", "is_apart"),
    [
        (".w {display: block}", True),
        (".w {display: inline-flex}", True),
        (".w {margin: 0 4px}", True),
        (".w {padding: 0 0 0 1em}", True),
        (".w {margin-inline-end: calc(var(--gap) * 2)}", True),
        (".row {display: flex}", True),
        (".row {display: grid}", True),
        (".row span {padding-left: 2px}", True),
        (".w {margin: 4px 0; padding-top: 1em}", False),
        (".w {margin: 0 auto 0 -2px}", False),
        (".w {margin-left: 4px} .w {margin: 0}", False),
        (".w {display: block} .w {display: inline}", False),
        (".row {display: block}", False),
        (".w, .row {display: none}", False),
    ],
)
def test_what_sets_words_apart(css, is_apart):
    page = f'<style>{css}</style><p class="row">{words("oak", "elm")}</p>'
    assert text_of(page) == ("oak elm" if is_apart else "oakelm")


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (f"{words('Colour:')}red", "Colour: red"),
        (f"<b>{words('New')}</b><i>Spade</i>", "New Spade"),
        (f"({words('oak')}), {words('elm')}.", "(oak), elm."),
        (f"{words('T')}he mill", "The mill"),
        (f"{words('“T')}HE MILL", "“THE MILL"),
        (f"{words('J')}Joan Marsh", "J Joan Marsh"),
        (words(*"McAdam!"), "McAdam!"),
        (words(*"2024"), "2024"),
        ('<a class="w" href="/1">1</a><a class="w" href="/2">2</a>', "1 2"),
        (words("38", "40"), "38 40"),
        (f"<pre>{words('sow', 'n')}</pre><code>{words('re', 'ap')}</code>", "sown|reap"),
        (words("£", "1", ",", "299", ".", "50"), "£1,299.50"),
        (words("£", "24", "50"), "£24.50"),
        (words("£24", "£19"), "£24 £19"),
        (words("24", "€", "19", "€"), "24€ 19€"),
        (words("32", "€", "90"), "32€90"),
        (words("15", "%", "off"), "15% off"),
    ],
)
def test_what_is_set_apart_is_a_word_but_no_word_or_number_is_split(html, text):
    assert text_of(APART + html) == text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("£<span>31</span><span>75</span>", "£31.75"),
        ("<b>$1,031</b><sup>75</sup>", "$1,031.75"),
        ("31<sup>75</sup> €", "31.75 €"),
        ("1.031<small>75 €</small>", "1.031,75 €"),
        ("£31<!-- --><span>750</span>", "£31 750"),
        ("<span>£31.75</span><span>12</span> left", "£31.75 12 left"),
        ("<del>£31</del><ins>25</ins>", "~~£31~~ 25"),
        ("£31<span hidden>00</span>", "£31"),
        ("£<b>3</b><b>1</b>", "£31"),
        ("$10<sup>6</sup>", "$10^6"),
        ("31<sup>75</sup> and <b>19</b><b>84</b>", "31^75 and 1984"),
    ],
)
def test_the_parts_of_a_price_do_not_run_together(html, text):
    assert text_of(html) == text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<del>£9.00</del> [Was £9.00.]<ins>£7.00</ins>[Now £7.00.]", "~~£9.00~~ £7.00"),
        ("[$7.50]<span><span>$</span><span>7</span><span>50</span></span>", "$7.50"),
        ("[Menu]Menu of the day", "Menu of the day"),
        ("[Offer price]£7.00", "Offer price £7.00"),
        ('<a href="/rye">More[about rye]</a>', "More about rye"),
        ("More[: rye]", "More: rye"),
        ("[Rated 45]<b>4</b>", "Rated 45 4"),
        ('<i class="material-icons">search</i>[Search]', "Search"),
        ("<span hidden>Menu</span>[Menu]", "Menu"),
        ("[Menu][Menu]", "Menu Menu"),
        ("<p>Menu</p>[Menu]", "Menu|Menu"),
        ('[<math><mi>x</mi></math>]<span aria-hidden="true">x</span>', "x"),
    ],
)
def test_text_for_screen_readers_goes_only_if_it_repeats_its_neighbour(html, text):
    assert text_of(html.replace("[", '<span class="sr-only">').replace("]", "</span>")) == text


@pytest.mark.parametrize(
    ("block", "is_spoken"),
    [
        ("position: absolute; clip: rect(0, 0, 0, 0)", True),
        ("position: absolute !important; clip-path: inset(50%)", True),
        ("position: absolute; width: 1px; height: 1px; overflow: hidden", True),
        ("position: absolute; left: -999em", True),
        ("position: absolute; left: -10px; width: 1px", False),
        ("position: absolute; left: -9999px} .q {position: static", False),
    ],
)
def test_a_sheet_tells_text_for_screen_readers(block, is_spoken):
    page = f'<style>.q {{{block}}}</style><b>£7</b> <span class="q">Now £7</span>'
    assert text_of(page) == ("£7" if is_spoken else "£7 Now £7")


def test_an_icon_s_name_is_no_word_of_a_heading_but_words_in_its_font_stay():
    css = '<style>.i {font: 24px/1 "Material Symbols Outlined", serif} .t {font-family: Lato, "Material Icons"}</style>'
    document = read(f'{css}<h1><i class="i">water_drop</i>Ditches</h1><p class="i">Dig deep</p><p class="t">clay</p>')
    assert [document.title, *(block.text for block in document.blocks)] == ["Ditches", "Ditches", "Dig deep", "clay"]


@pytest.mark.parametrize(
    "label", ['<i class="material-icons">delete</i> Rye', '<span class="sr-only">Delete Rye</span><b>Rye</b>']
)
def test_what_leaves_a_link_s_text_still_tells_that_it_does_harm(label):
    def is_refused(label):
        document = read(f'<p>We have sown <a href="/crops/7/x">{label}</a> on the top field.</p>')
        assert document.links[0].anchor == "Rye"
        return any(verdict.refuses for verdict in judge_links(document, lambda url: True).values())

    assert is_refused(label) and not is_refused("Rye")


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        ('<img alt="A">[a]', "a"),
        ('<picture><img src="data:," alt="A"></picture> [a]', "a"),
        ('<img class="lazyload" src="/blank.gif">[a]', "a"),
        ('<img data-src="/a.jpg">[b]', "a"),
        ('<img src="/a.jpg">[counter]', "a"),
        ("<img>[a]<img>[b]", "ab"),
        ("[a]<img>[b]<img>", "ab"),
    ],
)
def test_a_lazy_image_has_the_address_of_its_twin(html, shown):
    html = html.replace("[", '<noscript><img src="/').replace("]", '.jpg"></noscript>')
    markdown = extract(f"<main><h1>Ricks</h1>{FILLER}<figure>{html}</figure>{FILLER}</main>").markdown
    assert [part.partition(")")[0] for part in markdown.split("](")[1:]] == [f"/{name}.jpg" for name in shown]


def test_only_imports_that_always_apply_are_followed():
    css = '@import "a.css"; @import url(b.css) screen; @IMPORT url("c;.css") layer(x); @import "d.css" print; @import;'
    assert parse_sheet(css).imports == ["a.css", "b.css", "c;.css"]


VALUES = st.sampled_from(["red", '"}"', "'{;'", '"\\""', "url(a{.png)", "/* } */", "\\}", "{a: b}"])
BLOCKS = st.lists(VALUES, max_size=3).map(lambda values: ";".join(f"x: {value}" for value in values))
PRELUDES = st.sampled_from([".a", '.b[c="{"]', ".d\\{", "/* { */.e", "@media print", "@font-face"])


@given(st.lists(st.tuples(PRELUDES, BLOCKS), max_size=5))
def test_a_sheet_is_cut_into_the_rules_that_tinycss2_finds(rules):
    css = "\n".join(f"{prelude}{{{block}}}" for prelude, block in rules)
    found = [rule.content for rule in tinycss2.parse_stylesheet(css, skip_whitespace=True, skip_comments=True)]
    cut = [tinycss2.parse_component_value_list(block, skip_comments=True) for _, block in statements(css)]
    assert list(map(tinycss2.serialize, cut)) == list(map(tinycss2.serialize, found))


CSS_PARTS = [
    *"{}()[];:,>\"'\\ \n.",
    ".a",
    ".\\31",
    '.\\"',
    "b",
    "/*",
    "url(",
    "@import ",
    "@media ",
    "@layer",
    "1e999px",
]
CSS_PARTS += ["margin:", "clip:rect(", "position:fixed;", "font:", "!important", ".a{display:flex}", STRIKE, "\\d800 "]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(CSS_PARTS), max_size=20))
def test_no_sheet_loses_a_word(parts):
    page = f"<style>{''.join(parts)}</style><p class='a'><b class='a 1 \"'>oak</b><b>elm</b></p>"
    assert text_of(page).replace("~", "").replace(" ", "") == "oakelm"


@pytest.mark.parametrize("unit", ["(", "{", ",", "a,(", "/*", '"', "url(", "url( ", "@layer{", "calc(", "\\"])
def test_a_long_run_of_one_sign_is_only_a_broken_sheet(unit):
    for css in (".a{margin:%s}", ".a(%s{margin:0}", "@import %s;"):
        assert not any(any(rule.effects.values()) for rule in parse_sheet(css % (unit * 100_000)).rules)
