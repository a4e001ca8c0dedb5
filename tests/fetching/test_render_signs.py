"""Which pages are worth a trial in the browser, and what counts as a gain. No browser is needed."""

import time

import pytest

from sites import prose
from threshr.records.fetching import HostState
from threshr.rendering.markup import tree_of
from threshr.rendering.shells import is_plainly_static, read_page
from threshr.rendering.trials import VERDICT_SECONDS, Trials, has_gained

LONG = "".join(f"<p>{prose(number)}</p>" for number in range(9))
MENU = "<nav><a href=/>Home</a></nav>"
CONSENT = f"<div class=cookie-bar>{LONG}<button>Agree</button></div>"
CARDS = "<div><div class=card>Oats</div><div class=card>Rye</div></div>"


def sign_of(body, script="<script src=a.js></script>"):
    page = f"{body}{script}".encode()
    return None if is_plainly_static(page) else read_page(tree_of(page))[1]


@pytest.mark.parametrize(
    "body",
    [
        "<div id=x></div>",
        "<div class=spinner>Loading, please wait…</div>",
        "<div id=root><img src=logo.png></div>",
        f"{MENU}<div id=view></div><footer>Parish office</footer>",
        "<main><h1>Products</h1><ul id=list></ul></main>",
        "<div id=app><h1>{{ title }}</h1><p>{{ text }}</p></div>",
        f"<main></main><footer>{LONG}</footer>",
        f"{MENU}<grain-prices></grain-prices>",
        f"<div id=root></div>{CONSENT}",
        f"<div id=mount></div><dialog>{prose(1, 200)}</dialog>",
        "<div><a href=/>Home</a></div><div id=content></div>",
    ],
)
def test_a_page_with_nothing_of_its_own_is_a_shell(body):
    assert sign_of(body).is_shell
    assert sign_of(body, script="") is None


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (f"<h1>Farm</h1><p>This site needs JavaScript to work.</p>{LONG}", "a notice"),
        (f"<main><p>Bitte warten Sie, bis die Daten da sind. {prose(1, 90)}</p></main>", "a notice"),
        (f"<div>{LONG}</div><div id=app></div>", "an empty application"),
        (f"<main>{LONG}<div id=reviews>Loading reviews…</div></main>", "a placeholder"),
        (f"<main>{LONG}<p class=wait>Загрузка...</p></main>", "a placeholder"),
        (f"<main>{LONG}<grain-prices></grain-prices></main>", "an empty element"),
        (f"<main>{LONG}<div><template id=later></template></div></main>", "an empty element"),
        (
            f"<main>{LONG}{CARDS}<p>2 of 90</p><div><button>Show 20 more</button></div></main>",
            "a list with more to load",
        ),
        ("<p>We have moved.</p><script>window.location.href = '/new'</script>", "a redirect"),
    ],
)
def test_a_page_with_text_may_still_hide_some(body, kind):
    sign = sign_of(body)
    assert (sign.kind, sign.is_shell) == (kind, False)


@pytest.mark.parametrize(
    "body",
    [
        "<p>Barley is cut in July.</p>",
        "<p>Loading hay onto a wagon takes two.</p>",
        "<main><h1>Part two</h1></main>",
        "<main><header><h1>A post</h1></header><section class=body></section></main>",
        "<main><h1>Gallery</h1><img src=a.png><div id=box></div></main>",
        "<main><h1>Search</h1><input type=search><ul id=results></ul></main>",
        "<ul><li><a href=/a>Oats</a></ul><div id=ad></div>",
        "<meta http-equiv=refresh content='0;url=/a'>",
        f"<h1>Loading</h1>{LONG}<h2 id=more>Loading</h2><pre class=out>Loading...</pre>",
        f"<h1>Browsers</h1>{LONG}<p>Enable JavaScript to pay.</p><script>location.href = '/x'</script>",
        f"<main>{LONG}<p>Posted <time-ago></time-ago></p></main><footer><chat-box></chat-box></footer>",
        f"<main>{LONG}<div><div><div><div><div class=results></div><a>Show more</a></div></div></div></div></main>",
        f"<main>{LONG}{CARDS}<a href=/page/2>Load more</a></main>",
        f"<div class=cookie-recipe>{prose(1)}</div><div id=ad></div>",
        f"<main>{LONG}<!--$?--><template id=B:0></template><p id=w>Loading…</p><!--/$--></main><div id=S:0>Rye</div>",
    ],
)
def test_scripts_alone_are_no_reason_for_a_trial(body):
    assert sign_of(body) is None


@pytest.mark.parametrize(
    ("rendered", "is_gain"),
    [
        (f"{LONG}<p>{prose('review')}</p>", True),
        (f"{LONG}<a href='http://farm.test/peas'>Peas</a>", True),
        (f"{LONG}<iframe src=/map></iframe>", True),
        (f"{LONG}<p>No reviews yet.</p><a href='http://share.test/'>Share</a><a href=#top>Top</a>", False),
        (f"{LONG}<a href='http://farm.test/oats'>Oats</a>{CONSENT}", False),
        (LONG.replace("The ", "<b>The</b> "), False),
        ("<p>Subscribe to read on.</p><a href=/subscribe>Subscribe</a>", False),
    ],
)
def test_only_more_words_or_links_of_its_own_are_a_gain(rendered, is_gain):
    page = f"{LONG}<a href=oats>Oats</a><div id=reviews>Loading…</div><script src=a.js></script>"
    served, sign = read_page(tree_of(page.encode()))
    assert has_gained("http://farm.test/", sign, served, read_page(tree_of(rendered.encode()))[0]) == is_gain


def test_a_verdict_against_rendering_is_tried_again_ever_more_rarely_and_ages(monkeypatch):
    trials, tried = Trials(HostState("farm.test", static_layouts=["abc"] * 3), "abc"), []
    for page in range(1, 21):
        tried += [page] * trials.is_due
        trials.note_no_gain()
    assert tried == [1, 2, 4, 8, 16]
    assert not trials.is_due
    later = time.time() + VERDICT_SECONDS
    monkeypatch.setattr("time.time", lambda: later)
    assert trials.is_due
