"""Text as a reader sees it, and Markdown with all its marks, on a page alone and under a site's template."""

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from sites import prose
from threshr.documents import read_document
from threshr.noise import clean, learn
from threshr.settings import NoiseSettings, Settings
from threshr.urls.normalise import Normaliser

DEFAULTS, OFF = Settings(), NoiseSettings(mode="off")
RENDERER = MarkdownIt().enable(["table", "strikethrough"])
KATEX = (
    '<span class="katex"><span class="katex-mathml"><math><semantics><mi>x</mi>'
    '<annotation encoding="application/x-tex">x^2</annotation></semantics></math></span>'
    '<span class="katex-html" aria-hidden="true">x2</span></span>'
)
STREAMED = (
    '<!--$?--><template id="B:0"></template><!--$--><p>Wait.</p><!--/$--><p>Soon.</p><!--/$--><p>Last.</p>'
    '<div hidden id="S:0"><p>First.</p><!--$?--><template id="B:1"></template><p>Wait.</p><!--/$-->'
    '<template id="P:a"></template></div><div hidden id="S:a"><p>Bare.</p></div>'
    '<div hidden id="S:1"><p>Inner.</p></div>'
)
TABS = (
    '<div role="tablist"><button role="tab" aria-controls="l">Linux</button>'
    '<button role="tab" aria-controls="w">Windows</button></div>'
    '<div role="tabpanel" id="l"><p>Use apt.</p></div><div role="tabpanel" id="w" hidden><p>Use winget.</div>'
)
# What a page holds, its text, and its Markdown.
SAMPLES = [
    (
        "<p>Give <em>List</em><em>[</em><em>str</em><em>]</em> here.",
        "Give List[str] here.",
        r"Give *List\[str\]* here.",
    ),
    (
        '<dl><dt id="sow"><b>sow</b>(<em>*rows</em>)<dd>Sows.</dl>',
        "sow(*rows)\n\nSows.",
        "```\nsow(*rows)\n```\n\nSows.",
    ),
    ('<dl><dt id="q">Is <code>sow</code> slow?<dd>No.</dl>', "Is sow slow?\n\nNo.", "Is `sow` slow?\n\nNo."),
    (
        '<dl><dt id="a"><a href="/sow"><code>sow()</code></a><dd>Sows.</dl>',
        "sow()\n\nSows.",
        "[`sow()`](http://farm.test/sow)\n\nSows.",
    ),
    ("<p>Up to 10<sup>6</sup> in H<sub>2</sub>O.", "Up to 10^6 in H₂O.", "Up to 10<sup>6</sup> in H₂O."),
    ("<p>On the 2<sup>nd</sup> day.", "On the 2nd day.", "On the 2nd day."),
    ("<p>Now <del>£140</del> £95.", "Now ~~£140~~ £95.", "Now ~~£140~~ £95."),
    ('<p>Now <span style="text-decoration: line-through">9</span> 5.', "Now ~~9~~ 5.", "Now ~~9~~ 5."),
    (f"<p>Take {KATEX} sacks.", "Take x^2 sacks.", "Take $x^2$ sacks."),
    ("<p>So <math><mfrac><mi>a</mi><mn>2</mn></mfrac></math>.", r"So \frac{a}{2}.", r"So $\frac{a}{2}$."),
    (r'<p>So <span class="arithmatex">\(n_1\)</span>.', r"So \(n_1\).", "So $n_1$."),
    ('<p>We <img alt="love" src="/h.png" height="16"> rye.', "We love rye.", "We ![love](http://farm.test/h.png) rye."),
    ('<p>Due <span style="display:none">2031-05</span>in May.', "Due in May.", "Due in May."),
    ("<details><summary>More</summary><p>Folded words.</details>", "More\n\nFolded words.", "More\n\nFolded words."),
    (TABS, "Linux\n\nUse apt.\n\nWindows\n\nUse winget.", "**Linux**\n\nUse apt.\n\n**Windows**\n\nUse winget."),
    ('<x-a><template shadowrootmode="open"><p>In <slot></slot>.</template>rye</x-a>', "In rye.", "In rye."),
    (STREAMED, "First.\n\nInner.\n\nBare.\n\nLast.", "First.\n\nInner.\n\nBare.\n\nLast."),
    ('<iframe srcdoc="<p>Framed words."></iframe>', "Framed words.", "Framed words."),
    (
        '<p>See <a href="oats?a=1">the <em>oats</em></a>, <a href="javascript:go()">this</a> and <code>a*b</code>.',
        "See the oats, this and a*b.",
        "See [the *oats*](http://farm.test/oats?a=1), this and `a*b`.",
    ),
    (
        '<figure><img src="data:," data-src="/f.jpg" alt="A field"><figcaption>At dawn.</figure>',
        "At dawn.",
        "![A field](http://farm.test/f.jpg)\n\nAt dawn.",
    ),
    (
        '<pre class="language-py"><span class="lineno">1 </span>sow()\n<span class="lineno">2 </span>reap()</pre>',
        "sow()\nreap()",
        "```py\nsow()\nreap()\n```",
    ),
    (
        "<ul><li><input type=checkbox checked disabled> Sow<ul><li><input type=checkbox disabled> Reap</ul></ul>",
        "[x] Sow\n[ ] Reap",
        "- [x] Sow\n  - [ ] Reap",
    ),
    (
        "<table><tr><th>Town<th>Day<th>Goods<tr><td rowspan=2>Ely<td><td>Rye<tr><td>Friday<td>Oats</table>",
        "Town\tDay\tGoods\nEly\t\tRye\n\tFriday\tOats",
        "| Town | Day | Goods |\n| --- | --- | --- |\n| Ely |  | Rye |\n| Ely | Friday | Oats |",
    ),
    (
        '<div class="admonition warning"><p class="admonition-title">Warning<p>The loft is unsafe.</div>',
        "Warning\n\nThe loft is unsafe.",
        "> [!WARNING]\n> The loft is unsafe.",
    ),
    (
        '<p>In 1987<sup><a href="#n1">1</a></sup> it rained.<ol><li id="n1">A wet year. <a href="#r1">↩</a></ol>',
        "In 1987[1] it rained.\n\nA wet year.",
        "In 1987[^1] it rained.\n\n[^1]: A wet year.",
    ),
]


def read(html, with_marks=True):
    resolve, kind = Normaliser().resolve, "text/html; charset=utf-8"
    return read_document("http://farm.test/", html.encode(), kind, DEFAULTS, resolve, with_marks=with_marks)


def templated(seed, inside=""):
    menu = '<nav><a href="/"><img src="/logo.png" alt="Farm"></a> <a href="/shop">Shop</a></nav>'
    content = f"<h1>{prose(seed, 4)}</h1><p>{prose(seed + 100)}</p>{inside}<p>{prose(seed + 200)}</p>"
    return f"<html lang=en><body>{menu}<main>{content}</main><footer>The Valley Society</footer>"


@pytest.fixture(scope="module")
def model():
    return learn((read(templated(seed), False) for seed in range(8)), DEFAULTS.noise, None, duckdb.connect())


@pytest.mark.parametrize("is_alone", [True, False])
@pytest.mark.parametrize(("html", "text", "markdown"), SAMPLES)
def test_text_and_markdown(model, is_alone, html, text, markdown):
    def framed(inside, mark=""):
        return f"{mark}{prose(9, 4)}\n\n{prose(109)}\n\n{inside}\n\n{prose(209)}"

    crawled, exported = (
        clean(read(templated(9, html), with_marks), None if is_alone else model, DEFAULTS.noise)
        for with_marks in (False, True)
    )
    assert crawled.text == exported.text == framed(text)
    assert exported.markdown == framed(markdown, "# ")
    assert not any(block.spans for block in crawled.blocks)


SIGNS = [*"#*_`[]()!|~-+=>\\:.$ 1a", "&lt;", "&amp;", "amp;", "<br>", "&lt;script&gt;", "](x)"]
TAGS = {"b": "", "i": "", "code": "", "a": ' href="/x(y"', "p": "", "li": "", "h2": "", "blockquote": ""}
MARKUP = st.recursive(
    st.lists(st.sampled_from(SIGNS), max_size=4).map("".join),
    lambda inner: st.tuples(inner, st.sampled_from(sorted(TAGS)), inner, inner).map(
        lambda one: f"{one[0]}<{one[1]}{TAGS[one[1]]}>{one[2]}</{one[1]}>{one[3]}"
    ),
    max_leaves=10,
)


@given(MARKUP, st.sampled_from(["<div>{}</div>", "<table><tr><th>a<th>b<tr><td>{}<td>x</table>"]))
@settings(max_examples=500)
def test_marks_add_no_text_and_text_adds_no_marks(markup, wrapper):
    cleaned = clean(read(wrapper.format(markup)), None, OFF)
    rendered = LexborHTMLParser(RENDERER.render(cleaned.markdown))
    assert "".join(rendered.text().split()) == "".join(cleaned.text.split())
    assert {link.attributes["href"] for link in rendered.css("a")} <= {"http://farm.test/x%28y"}
    assert not rendered.css("script, img, s, hr")
