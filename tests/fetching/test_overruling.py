"""An owner may overrule robots.txt, noindex and nofollow on one named host."""

import pytest

from sites import Reply, article, by_path
from threshr import Crawl


@pytest.mark.parametrize("spelling", ["Disallow", "Disalow"])
def test_an_override_holds_for_one_host_and_takes_effect_both_ways(serve, crawled, spelling):
    pages = {
        "/robots.txt": Reply(f"User-agent: *\n{spelling}: /staff\nCrawl-delay: 0.1"),
        "/": article("home", "/staff", "/draft"),
        "/staff": article("staff"),
        "/draft": article("draft", "/behind", head='<meta name="robots" content="noindex, nofollow">'),
        "/behind": article("behind"),
    }
    own, other = serve(pages), serve(pages | {"/": article("other", "/staff", "/draft")})
    crawl = crawled(own, other, noise__mode="off")

    def reasons():
        return by_path(crawl, "reason", f"(from urls where host = '{own.host}')")

    before = reasons()
    assert before == {"/": None, "/staff": "robots_disallowed", "/draft": "noindex"}
    Crawl(crawl.folder, settings={f'hosts."{own.host}".ignore': "robots.txt,noindex,nofollow"}).run()
    assert reasons() == dict.fromkeys(["/", "/staff", "/draft", "/behind"])
    assert own.paths.count("/draft") == 1
    assert min(own.gaps) >= 0.1
    assert set(other.paths) == {"/robots.txt", "/", "/draft"}
    crawl.run()
    assert reasons().items() >= before.items()
