"""How a page is cut into chunks and passages."""

import random
import re

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from sites import prose
from threshr.documents import read_document
from threshr.noise import clean
from threshr.output.chunks import MarkedText
from threshr.output.stored_markdown import stored_markdown
from threshr.records.structure import Structure
from threshr.search.passages import MAX_PASSAGE_WORDS, passages_of
from threshr.settings import NoiseSettings, Settings
from threshr.urls.normalise import Normaliser

RENDERER = MarkdownIt().enable(["table", "strikethrough"])
quick = settings(max_examples=150, derandomize=True, deadline=None)


def cleaned(html, with_marks=True):
    body, resolve = html.encode(), Normaliser().resolve
    document = read_document(
        "http://farm.test/a", body, "text/html; charset=utf-8", Settings(), resolve, [], with_marks=with_marks
    )
    return clean(document, None, NoiseSettings(mode="off"))


def chunks(html, words=300, overlap=0, title=""):
    page = cleaned(html)
    return list(MarkedText(page.document, page.illustrated_blocks, page.comments).chunks(title, words, overlap))


def p(seed, words=24):
    return f"<p>{prose(seed, words)}</p>"


def member(name, description, inner=""):
    """As Sphinx writes one."""
    signature = f'<span class="pre">{name.rpartition(".")[2]}</span>(<em>field</em>, <em>*rows</em>)'
    term = f'<dt class="sig" id="{name}">{signature}<a class="headerlink" href="#{name}">¶</a></dt>'
    return f"<dl>{term}<dd>{description}{inner}</dd></dl>"


def reference(extra_at=-1):
    """Members with descriptions of any length. `extra_at` numbers the paragraph that a new one follows."""
    chance, numbers = random.Random(1), iter(range(1000))

    def paragraphs(count, words):
        return "".join(
            p(n, words) + p("new", 32) * (n == extra_at) for n, _ in zip(numbers, range(count), strict=False)
        )

    opening = paragraphs(20, 40)
    sizes = [chance.choice([(1, 8), (1, 24), (2, 32), (4, 48)]) for _ in range(20)]
    methods = "".join(member(f"farm.Plough.m{at}", paragraphs(*size)) for at, size in enumerate(sizes))
    return f'<h1>API</h1><h2 id="tools">Tools</h2>{member("farm.Plough", opening, methods)}'


def test_a_chunk_names_its_page_and_its_sections():
    html = f'<h1>Farm</h1><h2 id="rye">Rye</h2>{p(1)}<h3>Soil</h3>{p(2)}<h2 id="oats">Oats</h2>{p(3)}'
    rye, soil, oats = chunks(html, title="The *old* year")
    assert [(one.headings, one.anchor) for one in (rye, soil, oats)] == [
        (["Farm", "Rye"], "rye"),
        (["Farm", "Rye", "Soil"], "rye"),
        (["Farm", "Oats"], "oats"),
    ]
    assert rye.markdown.startswith("The \\*old\\* year\n\n# Farm\n\n## Rye\n\n")
    assert soil.markdown.startswith("The \\*old\\* year › Farm › Rye\n\n### Soil\n\n")
    assert soil.text.startswith("Soil\n\n")
    assert [one.markdown.split("\n")[0] for one in chunks(html, title="Farm")] == ["# Farm", "Farm › Rye", "Farm"]


def test_an_entry_is_a_section_and_its_parent_goes_on_after_it():
    plough = member("farm.Plough", p(1), member("farm.Plough.turn", p(2)) + p(3))
    html = f'<h1>API</h1><h2 id="tools">Tools</h2>{plough}{p(4)}<dl><dt><a name="tilth"></a>Tilth<dd>{p(5)}</dl>'
    cut = chunks(html, title="API")
    assert [(one.headings[2:], one.anchor) for one in cut] == [
        (["Plough"], "farm.Plough"),
        (["Plough", "turn"], "farm.Plough.turn"),
        (["Plough"], "farm.Plough"),
        ([], "tools"),
        (["Tilth"], "tilth"),
    ]
    assert cut[1].markdown.startswith("API › Tools › Plough › turn\n\n```\nturn(field, *rows)\n```\n\n")
    assert "```" not in cut[-1].markdown


def test_terms_that_share_a_description_stay_with_it_and_others_are_no_sections():
    overloads = '<dl><dt><code>sow(a)</code><dt id="sow"><code>sow(a, b)</code><dt><code>sow()</code><dd>{}</dl>'
    plain = f'<dl><dt>Depth<dd>{p(3)}</dl><dl><dt id="note1">[1]<dd>{p(4)}</dl>'
    first, sow = chunks(f"<h1>API</h1>{p(1)}{plain}{overloads.format(p(2))}")
    assert first.headings == ["API"] and "Depth" in first.text and "[1]" in first.text
    assert (sow.headings, sow.anchor) == (["API", "sow"], "sow") and sow.text.startswith("sow(a)\nsow(a, b)\nsow()\n\n")


def test_no_chunk_of_a_reference_ends_on_a_signature_or_is_a_scrap():
    cut = chunks(reference())
    assert not any(one.text.endswith("*rows)") for one in cut)
    assert all(15 <= len(one.text.split()) <= 300 for one in cut)
    for one in cut:
        *short, _ = re.split(r"m\d+\(field, \*rows\)", one.text)[1:] or [""]
        is_last = one is cut[-1]
        assert is_last or all(len(description.split()) < 15 for description in short)
        assert one.part or one.text.removeprefix("API\n\nTools\n\n").startswith(one.anchor.rpartition(".")[2] + "(")


def test_a_new_paragraph_changes_at_most_two_chunks():
    def written(extra_at):
        return {one.markdown for one in chunks(reference(extra_at))}

    before = written(-1)
    changed = [len(written(at) - before) for at in range(reference().count("<p>"))]
    assert max(changed) == 2 and sum(map(bool, changed)) > 50


def test_a_scrap_joins_a_neighbour_within_its_parent():
    html = (
        f"<h1>Bread</h1><p>17 May</p><h2>Dough</h2>{p(1)}<h3>Salt</h3><p>A pinch.</p>"
        f"<h2>Tools</h2><p>A tin.</p><h2>Baking</h2>{p(2)}<h2>Notes</h2><p>None.</p>"
    )
    first, second = (re.sub(r"\n\n[^\n]{50,}", "", one.text).split("\n\n") for one in chunks(html))
    assert first == ["Bread", "17 May", "Dough", "Salt", "A pinch."]
    assert second == ["Tools", "A tin.", "Baking", "Notes", "None."]


def test_comments_are_marked_and_filed_under_no_section():
    said = "".join(f'<div class="comment"><p>Ann says</p>{p(seed, 8)}</div>' for seed in "ab")
    html = f"<h1>Bread</h1>{p(1)}<h2>Baking</h2>{p(2)}<h3>2 replies</h3><div id=comments>{said}</div>{p(3)}"
    cut = chunks(html, title="Bread")
    assert [(one.headings, one.is_comment) for one in cut] == [
        (["Bread"], False),
        (["Bread", "Baking"], False),
        (["Comments"], True),
        (["Bread", "Baking"], False),
    ]
    assert cut[2].markdown.startswith("Bread › Comments\n\n### 2 replies\n\nAnn says")


def test_chunks_are_cut_between_rows_and_lines_of_code():
    rows = "".join(f"<tr><td>field {n}<td>two words" for n in range(9))
    for chunk in chunks(f"<table><tr><th>Name<th>Notes{rows}</table>", 10):
        assert re.fullmatch(r"\| Name \| Notes \|\n\| --- \| --- \|(\n\| field \d \| two words \|)*", chunk.markdown)
    lines = [f"  sow(field_{n}, in rows)" for n in range(9)]
    cut = chunks('<pre><code class="language-py">' + "\n".join(lines), 10)
    assert [line for chunk in cut for line in chunk.text.split("\n")] == lines
    assert len(cut) >= 3 and all(chunk.markdown == f"```py\n{chunk.text}\n```" for chunk in cut)


def test_overlap_is_off_unless_asked_for():
    html = "<p>One two three. Four five six. Seven eight nine."
    assert sorted(chunk.text.count(".") for chunk in chunks(html, 6)) == [1, 2]
    assert chunks(html, 6, 3)[-1].text == "Four five six. Seven eight nine."


BLOCKS = {
    "p": "<p>{}</p>",
    "h2": "<h2>{}</h2>",
    "h3": '<h3 id="x">{}</h3>',
    "pre": "<pre>  {}</pre>",
    "li": "<ol><li>{}</ol>",
    "row": "<table><tr><td><td>{}</table>",
    "entry": '<dl><dt id="e" class="sig">{}</dt></dl>',
    "open": '<dl><dt id="o">{}<dd>',
    "close": " {} </dl>",
    "said": '<div class="comment">{}</div>',
    "image": '<p>{}</p><p><img src="/i.png" width=500></p>',
}
pages = st.lists(
    st.tuples(st.sampled_from(list(BLOCKS)), st.integers(1, 30), st.sampled_from([" ", ". ", "\n"])), max_size=10
)


def html_of(blocks):
    words = (f"w{number}" for number in range(1000))
    return "".join(BLOCKS[kind].format(gap.join(next(words) for _ in range(count))) for kind, count, gap in blocks)


@given(pages, st.integers(1, 70), st.booleans())
@quick
def test_chunks_keep_to_their_size_and_hold_every_word_and_image(blocks, size, overlaps):
    html, overlap, seen = html_of(blocks), size // 2 * overlaps, []
    cut = chunks(html, size, overlap)
    for chunk in cut:
        own = re.findall(r"w\d+", chunk.text)
        repeated = [word for word in own if word in seen]
        assert len(repeated) < len(own) <= size and len(repeated) <= overlap
        assert repeated == seen[len(seen) - len(repeated) :]
        assert re.findall(r"w\d+", chunk.markdown)[-len(own) :] == own
        seen += own[len(repeated) :]
    assert seen == re.findall(r"w\d+", html)
    assert overlap or sum(chunk.markdown.count("i.png") for chunk in cut) == html.count("i.png")


@given(pages)
@quick
def test_passages_are_cut_as_chunks_are_from_what_is_stored(blocks):
    html = html_of(blocks * 3)
    page = cleaned(html, with_marks=False)
    stored = msgspec.json.decode(msgspec.json.encode(page.structure), type=Structure)
    passages = passages_of("Title", page.text, stored)
    assert [page.text[start:end] for start, end, _ in passages] == [c.text for c in chunks(html, MAX_PASSAGE_WORDS)]
    for start, end, _ in passages:
        written = stored_markdown(page.text, stored, start, end)
        assert re.findall(r"w\d+", written) == re.findall(r"w\d+", page.text[start:end])


@pytest.mark.parametrize("text", ["天気" * 400, "x" * 20_000, "Stop. " * 900, "สวัสดี " * 200])
def test_text_with_few_places_to_cut_loses_nothing(text):
    parts = [text[start:end] for start, end, _ in passages_of("Title", text, Structure())]
    assert len(parts) > 2 and "".join("".join(parts).split()) == "".join(text.split())


def test_a_passage_is_markdown_in_which_crawled_text_stays_text():
    rows = "".join(f"<tr><td>*{n}*<td>a | b" for n in range(3))
    html = (
        "<h1>[Rye](x)</h1><p># one &lt;b&gt;</p><ol start=4><li><p>Sow.<li>Reap.</ol><pre>a = `1`\n\n  b()</pre>"
        f"<table><tr><th>Name<th>Notes{rows}</table>"
    )
    page = cleaned(html, with_marks=False)
    tree = LexborHTMLParser(RENDERER.render(stored_markdown(page.text, page.structure, 0, len(page.text))))
    assert [(node.tag, node.text().strip()) for node in tree.css("h1, body > p, li, pre")] == [
        ("h1", "[Rye](x)"),
        ("p", "# one <b>"),
        ("li", "Sow."),
        ("li", "Reap."),
        ("pre", "a = `1`\n\n  b()"),
    ]
    assert tree.css_first("ol").attributes["start"] == "4" and len(tree.css("td")) == 6
    last_row = stored_markdown(page.text, page.structure, page.text.rindex("*2*"), len(page.text))
    assert last_row == "| Name | Notes |\n| --- | --- |\n| \\*2\\* | a \\| b |"
