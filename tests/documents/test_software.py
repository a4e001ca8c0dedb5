"""Each name in software.toml has its role's effect on a page."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from threshr.documents import read_document
from threshr.records import software
from threshr.settings import Settings
from threshr.urls.normalise import Normaliser

TABS = '<div class="{}"><label>Rye</label><label>Oats</label></div><p class="{}">Tall</p><p class="{}">Short</p>'
# By role: a page with NAME for a class, and its text.
BY_CLASS = {
    "screen-reader": ('<p><b>£7</b><span class="NAME">Now £7</span></p>', "£7"),
    "icon-font": ('<p><i class="NAME">grass</i>Rye</p>', "Rye"),
    "struck": ('<p><span class="NAME">Rye</span></p>', "~~Rye~~"),
    "heading-control": ('<h2>Rye <span class="NAME">change</span></h2>', "Rye"),
    "formula-image": ('<p><img class="NAME" src="f.png" alt="$x^2$"></p>', "x^2"),
    "typeset-formula": ('<p><span class="NAME">x2</span><script type="math/tex">x^2</script></p>', "x^2"),
    "tab-row": (TABS.format("NAME", "tabbed-block", "tabbed-block"), "Rye|Tall|Oats|Short"),
    "tab-panel": (TABS.format("tabbed-labels", "NAME", "NAME"), "Rye|Tall|Oats|Short"),
    "line-numbers": ('<pre><span class="NAME">1</span>sow()</pre>', "sow()"),
}
# The same, with NAME for one of its `words`.
BY_WORD = {
    "icon-font": ('<style>.i {font-family: "NAME"}</style><p><i class="i">grass</i>Rye</p>', "Rye"),
    "unwritten-page": ('<h2>On <a href="/w?action=edit&NAME=1">rye</a></h2>', "On rye"),
}


def text_of(html: str) -> str:
    document = read_document("http://farm.test/", html.encode(), "text/html", Settings(), Normaliser().resolve)
    return "|".join(block.text for block in document.blocks)


@pytest.mark.parametrize("mark", [mark for mark in software.marks() if not mark.example], ids=lambda mark: mark.role)
def test_each_name_has_its_effect_and_another_name_has_none(mark):
    classes = [*mark.classes, *(f"my-{part}-2" for part in mark.class_parts)]
    tried = [(name, *BY_CLASS[mark.role]) for name in classes] + [(word, *BY_WORD[mark.role]) for word in mark.words]

    assert tried
    for name, page, text in tried:
        assert text_of(page.replace("NAME", name)) == text, name
        assert text_of(page.replace("NAME", "plain")) != text


@pytest.mark.parametrize("mark", [mark for mark in software.marks() if mark.example], ids=lambda mark: mark.role)
def test_each_example_is_a_clue_to_its_block(mark):
    html = f"<p>Before</p>{mark.example}<p>After</p>".encode()
    document = read_document("http://farm.test/", html, "text/html", Settings(), Normaliser().resolve)

    assert LexborHTMLParser(html).css(", ".join(mark.selectors))
    named = {"date": "published"}.get(mark.role, mark.role)
    assert {document.blocks[clue.start].text for clue in document.clues if clue.name == named} == {"TEXT"}
