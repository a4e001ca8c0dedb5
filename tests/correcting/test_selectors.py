"""The selectors that `explain` prints do what it says, on any markup."""

import re
import tomllib
from html import escape
from itertools import groupby
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from templated import DB, html, name, prose
from threshr.noise import learn
from threshr.operations.correcting.blocks import BlockCorrector
from threshr.operations.correcting.correction import with_values
from threshr.pages.process import PageProcessor
from threshr.settings import HostSettings, NoiseSettings, Settings
from threshr.store.folder import CrawlFolder

HOST = "farm.test"
OFF = Settings(noise=NoiseSettings(mode="off"))
ODD_NAMES = ["a", "b", "note", "post-12", "1st", "-2", "-", "md:flex", "w-1/2", "it's", 'q"', "b\\", "é☃", "\x1b[2J"]
ODD_NAMES += ["a.b", "[x]", "x,y", "\u202eevil", "A", "a\u00a0b", "::text"]


def processed(markup, using=OFF, model=None, path="/"):
    processor = PageProcessor(CrawlFolder(Path("unused")), using)
    headers = [("Content-Type", "text/html; charset=utf-8")]
    return processor.page(
        processor.document(f"http://{HOST}{path}", markup.encode(), headers, with_elements=True), model
    )


def corrector(page, *peers):
    return BlockCorrector(page, page.verdicts(), page.settings, [peer.document for peer in peers])


def pasted(correction, using):
    """The settings with the printed lines in place."""
    assert correction.toml.replace("\n", "").isprintable()
    [(host, values)] = tomllib.loads(correction.toml)["hosts"].items()
    changed = with_values(using, {("hosts", host, key): value for key, value in values.items()})
    assert changed == with_values(using, correction.values)
    return changed


def ruled(using=OFF, **own):
    return msgspec.structs.replace(using, hosts={HOST: HostSettings(**own)})


def place_of(page, text):
    [at] = [at for at, block in enumerate(page.document.blocks) if block.text == text]
    return range(at, at + 1)


def element(parts):
    tag, classes, element_id, children = parts
    named = f' class="{escape(" ".join(classes))}"' * bool(classes) + f' id="{escape(element_id)}"' * bool(element_id)
    return f"<{tag}{named}>{''.join(children)}</{tag}>"


names = st.sampled_from(ODD_NAMES)
tags = st.sampled_from(["div", "div", "p", "section", "nav", "h2", "li", "x-card", "span", "footer"])
leaves = st.sampled_from(
    ["WORD ", "WORD ", "<p>WORD</p>", '<a href="/x">WORD</a>', "<p></p>", "<table><td>WORD</table>"]
)
trees = st.recursive(
    leaves,
    lambda inner: st.tuples(tags, st.lists(names, max_size=3), st.just("") | names, st.lists(inner, max_size=4)).map(
        element
    ),
    max_leaves=12,
)
bodies = st.lists(trees, min_size=2, max_size=5).map("".join)


def numbered(body, doctype=""):
    """Each word is one of a kind, so that a verdict can be followed however the blocks are cut."""
    parts = body.split("WORD")
    return f"{doctype}<body><p>w0x</p>" + parts[0] + "".join(f"w{at}x{part}" for at, part in enumerate(parts[1:], 1))


def kept_words(page):
    return {word: one.kept for one in page.verdicts() for word in re.findall(r"w\d+x", one.text)}


@settings(max_examples=150)
@given(bodies, bodies, st.sampled_from(["", "<!doctype html>"]), st.data())
def test_the_printed_setting_reverses_a_verdict_and_owns_up_to_any_other(body, peer, doctype, data):
    """Three corrections in turn, so that each meets the rules of those before it."""
    markup, other = numbered(body, doctype), processed(numbered(peer + body))
    using = ruled(exclude=data.draw(st.sampled_from([(), ("body",), ("div", "nav p"), ("li::text",)])))
    for _ in range(3):
        page = processed(markup, using)
        verdicts, before = page.verdicts(), kept_words(page)
        run = data.draw(st.sampled_from([list(run) for _, run in groupby(verdicts, lambda one: one.kept)]))
        first = data.draw(st.integers(0, len(run) - 1))
        chosen = run[first : data.draw(st.integers(first + 1, len(run)))]
        correction = corrector(page, other).for_blocks(
            range(chosen[0].block, chosen[-1].block + 1), keep=not run[0].kept
        )
        using = pasted(correction, using)
        after = kept_words(processed(markup, using))
        flipped = [one for one in verdicts if any(after[w] != before[w] for w in re.findall(r"w\d+x", one.text))]
        assert [one for one in chosen if one not in flipped] == []
        assert len(flipped) - len(chosen) == correction.also


@settings(max_examples=60)
@given(bodies, st.data())
def test_the_printed_title_selector_gives_that_title_and_leaves_the_text(body, data):
    page = processed(markup := numbered(body))
    at = data.draw(st.integers(0, len(page.document.blocks) - 1))
    block, correction = page.document.blocks[at], corrector(page).for_title(at)
    if correction is None:  # it shares its element with other loose text
        assert page.document.boxes[block.box].tag == "text"
        return
    titled = processed(markup, pasted(correction, OFF)).parsed
    assert (titled.title, titled.text) == (block.text, page.parsed.text)


@pytest.mark.parametrize("mode", ["site", "ratio", "page"])
def test_a_selector_serves_the_same_slot_on_the_hosts_other_pages(mode):
    def post(n):
        own = "".join(f"<p>{prose((n, part))}</p>" for part in range(2 + n % 3))
        licence = "<div><p>Text under the Valley licence.</p><p>Ask the clerk for prints.</p></div>"
        article = f'<div id="post-{n}" class="tag-{"abcdefghij"[n]} post"><h1>{name(n)}</h1>{own}</div>'
        return html(name(n), f"{article}<footer>{licence}</footer>")

    using = Settings(noise=NoiseSettings(mode=mode))
    model = learn([processed(post(n), path=f"/{n}").document for n in range(10)], using.noise, None, DB)
    page, *peers = [processed(post(n), using, model, f"/{n}") for n in range(4)]
    assert "Valley licence" not in page.parsed.text
    keeping = corrector(page, *peers).for_blocks(place_of(page, "Text under the Valley licence."), keep=True)
    cutting = corrector(page, *peers).for_blocks(place_of(page, prose((0, 1))), keep=False)
    assert keeping.settings == {'hosts."farm.test".include': ["body > footer > div > p:first-of-type"]}
    assert cutting.settings == {'hosts."farm.test".exclude': ["body > div.post > p:last-of-type"]}
    other = processed(post(8), pasted(cutting, pasted(keeping, using)), model, "/8").parsed.text
    assert "Valley licence" in other and "clerk" not in other
    assert prose((8, 2)) in other and prose((8, 3)) not in other


def test_loose_text_is_cut_without_the_blocks_beside_it():
    page = processed(markup := "<div class=story><p>Own words.</p>Posted by <b>the clerk</b></div>")
    correction = corrector(page).for_blocks(place_of(page, "Posted by the clerk"), keep=False)
    assert correction.toml == '[hosts."farm.test"]\nexclude = ["body > div.story::text"]'
    assert processed(markup, pasted(correction, OFF)).parsed.text == "Own words."


def test_a_verdict_that_a_rule_caused_is_reversed_by_taking_the_rule_out():
    page = processed("<p class=ad>One.</p><p>Two.</p>", ruled(exclude=(".ad", ".other")))
    assert corrector(page).for_blocks(range(1), keep=True).settings == {'hosts."farm.test".exclude': [".other"]}


def test_a_rule_for_the_bare_host_name_is_extended_and_not_hidden():
    processor = PageProcessor(CrawlFolder(Path("unused")), ruled(exclude=(".ad",)))
    document = processor.document(f"http://{HOST}:81/", b"<html><h1>One</h1><p>Two.</p>", [], with_elements=True)
    correction = corrector(processor.page(document, None)).for_blocks(range(1), keep=False)
    assert correction.settings == {'hosts."farm.test".exclude': [".ad", "body > h1"]}


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("h2", "Oak chair new"),
        (("h4", "h3", "h2 b", "h1"), "Oak"),  # the first that finds any text
        ("meta[name=short]", "A chair"),
        ("div::text", "Loose"),
        ("h5", "The shop"),
    ],
)
def test_a_title_selector(title, expected):
    head = '<title>The shop</title><meta name=short content=" A  chair">'
    heading = '<h2><b>Oak</b> chair <i>new</i><a href="#oak">¶</a><script>var x</script></h2>'
    markup = f"{head}<h1>The shop</h1><h3></h3>{heading}<div>Loose<p>Within.</p></div>"
    page = processed(markup, ruled(title=title))
    assert (page.parsed.title, page.parsed.text) == (expected, processed(markup).parsed.text)
