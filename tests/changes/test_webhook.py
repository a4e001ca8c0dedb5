"""The webhook, against a loopback server that fails, hangs and recovers."""

import base64
import json
import logging
import threading
from types import SimpleNamespace

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from airflow_service import count_of
from changing_shop import Shop
from sites import Handler, Reply, cli, started, wait_until
from threshr import Crawl, UsageError
from threshr.airflow.recrawl import recrawl_runs
from threshr.airflow.request import Request
from threshr.airflow.steps import RoundRun
from threshr.store.segments import STAGE_NAMES

PATH, KEY = "/services/T0KEN-of-the-hook", "whsec_" + base64.b64encode(b"a key of 24 bytes, or so").decode()
NOTIFY = {"notify.webhook_env": "THRESHR_WEBHOOK_URL", "notify.secret_env": "THRESHR_WEBHOOK_KEY"}


@pytest.fixture
def hook(serve, monkeypatch):
    """It gives its `answers` in turn, and then 200."""
    hook = SimpleNamespace(answers=[], asked=[], taken=[], released=threading.Event())

    def receive(handler):
        body = handler.rfile.read(int(handler.headers["Content-Length"]))
        hook.asked.append(SimpleNamespace(body=body, headers=dict(handler.headers)))
        answer = hook.answers.pop(0) if hook.answers else Reply("ok")
        if answer == "drips":
            handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while not hook.released.wait(0.05):
                handler.wfile.write(b"x")
        if answer in ("hangs", "drips"):
            hook.released.wait()
            return None
        hook.taken += [json.loads(body)] * (answer.status < 300)
        return answer

    monkeypatch.setattr(Handler, "do_POST", Handler.do_GET, raising=False)
    monkeypatch.setattr("threshr.operations.webhook.FIRST_WAIT", 0)
    hook.server = serve({PATH: receive})
    monkeypatch.setenv("THRESHR_WEBHOOK_URL", hook.server.url(PATH))
    monkeypatch.setenv("THRESHR_WEBHOOK_KEY", KEY)
    yield hook
    hook.released.set()


@pytest.fixture
def shop(serve, crawled, hook):
    shop = Shop()
    shop.site = serve(shop.pages())
    shop.crawl = crawled(shop.site, settings=NOTIFY)

    def reprice(path, price):
        shop.products[path].price = price
        shop.site.pages = shop.pages()

    shop.reprice = reprice
    return shop


def prices_in(message):
    return [change["fields"]["price"] for change in message["data"]["changes"]]


def test_each_run_with_news_sends_one_signed_message_whose_text_slack_can_show(shop, hook):
    shop.products["/p2"].name = "Tea &lt;!channel&gt; &amp; cake"
    shop.reprice("/p2", 15)
    shop.crawl.run(refetch=True)
    shop.crawl.run(refetch=True)
    first, second = (Webhook(KEY).verify(one.body, one.headers) for one in hook.asked)
    assert first["data"]["added"] == 9 and hook.asked[1].headers["Content-Type"] == "application/json"
    assert (second["data"]["edited"], second["data"]["problems"], prices_in(second)) == (1, [], [[12, 15]])
    assert second["text"].startswith("crawl0: Pages: 1 edited.\nEdited: Tea &lt;!channel&gt; &amp; cake http://")
    assert "<" not in second["text"] and "price: 12.0 → 15.0" in second["text"]
    with pytest.raises(WebhookVerificationError):
        Webhook(KEY).verify(hook.asked[1].body + b" ", hook.asked[1].headers)


def test_a_server_that_fails_hangs_and_recovers_gets_every_message_in_order_and_its_address_stays_secret(shop, hook):
    folder, quick = ("--dir", shop.crawl.folder), {"fetch.timeout": 0.5, "fetch.deadline": 1}
    hook.answers += [Reply(status=500), "hangs", "drips"]
    shop.reprice("/p2", 15)
    failure = Crawl(shop.crawl.folder, settings=quick).run(refetch=True).outcome.webhook_failure
    assert "the next run tries again" in failure and len(hook.asked) == 4

    hook.answers += [Reply(status=404)]
    shop.reprice("/p2", 12)
    said = cli("crawl", "--refetch", "--verbose", *folder).stderr
    assert "warning: the webhook was not told, and the next run tries again: answered 404" in said
    check = cli("status", "--check", *folder, status=1).stdout
    assert "2 messages have not reached the webhook" in check

    hook.answers += [Reply(status=429, headers={"Retry-After": "0"}), Reply(status=204)]
    assert shop.crawl.run().outcome.webhook_failure == ""
    assert list(map(prices_in, hook.taken[1:])) == [[[12, 15]], [[15, 12]]]
    assert len({one.headers["webhook-id"] for one in hook.asked}) == 3 and shop.crawl.status().problems == ()
    stored = b"".join(file.read_bytes() for file in shop.crawl.folder.rglob("*") if file.is_file())
    for secret in (PATH, str(hook.server.host), KEY):
        assert secret not in failure + said + check and secret.encode() not in stored


@pytest.mark.parametrize("killed_while", ["fetching", "sending"])
def test_a_kill_loses_no_message(shop, hook, killed_while):
    def stalls(_):
        stalled.set()
        hook.released.wait()

    stalled, page = threading.Event(), shop.site.pages["/p3"]
    shop.reprice("/p2", 15)
    if killed_while == "sending":
        hook.answers += ["hangs"]
    else:  # in a later round than the one that commits the edit
        shop.site.pages["/"] = shop.site.pages["/"].replace("</ul>", '<li><a href="/late">Number 9</a></li></ul>')
        shop.site.pages["/late"] = stalls
    with started("crawl", "--refetch", "--dir", shop.crawl.folder):
        wait_until(lambda: stalled.is_set() or len(hook.asked) == 2)
    shop.site.pages["/late"] = Reply(page, status=404)
    shop.crawl.run()
    [told] = hook.taken[1:]
    assert {"price": [12, 15]} in [change["fields"] for change in told["data"]["changes"]]
    assert len({one.headers["webhook-id"] for one in hook.asked[1:]}) == 1


def test_a_condition_narrows_the_changes_and_one_that_fails_tells_all(shop, hook):
    cheaper = Crawl(shop.crawl.folder, settings={"notify.where": "new.price::double < old.price::double"})
    shop.reprice("/p1", 99)
    assert cheaper.run(refetch=True).outcome.edited == 1 and len(hook.taken) == 1
    shop.reprice("/p2", 5)
    shop.reprice("/p3", 99)
    cheaper.run(refetch=True)
    assert prices_in(hook.taken[1]) == [[12, 5]] and hook.taken[1]["data"]["edited"] == 1
    shop.reprice("/p2", 6)
    Crawl(shop.crawl.folder, settings={"notify.where": "title::integer > 0"}).run(refetch=True)
    assert prices_in(hook.taken[2]) == [[5, 6]] and "New problem: notify.where was not applied" in hook.taken[2]["text"]


def test_a_long_message_is_cut_and_one_that_is_refused_holds_up_no_other(shop, hook, monkeypatch):
    monkeypatch.setattr("threshr.operations.webhook_message.MAX_CHANGES", 2)
    hook.answers += [Reply(status=413)] * 2
    for at in range(3):
        shop.products[f"/p{at}"].paragraphs += [f"A long story number {at}. " * 200]
        shop.reprice(f"/p{at}", 50)
    shop.crawl.run(refetch=True)
    refused = json.loads(hook.asked[1].body)["data"]
    assert refused["edited"] == 3 and [len(change["diff"]) for change in refused["changes"]] == [2000, 2000]
    assert refused["left_out"] == {"changes": 1, "fields": 0}
    assert json.loads(hook.asked[1].body)["text"].endswith("and more: see threshr diff.")
    shop.reprice("/p4", 1)
    assert "413" in shop.crawl.run(refetch=True).outcome.webhook_failure and prices_in(hook.taken[1]) == [[14, 1]]


def test_with_no_key_the_address_signs_and_a_password_in_it_is_sent_as_one(serve, crawled, hook, monkeypatch):
    url = hook.server.url(PATH).replace("//", "//ann:p%40ss@")
    monkeypatch.setenv("THRESHR_WEBHOOK_URL", url)
    crawled(serve(Shop(1).pages()), notify__webhook_env="THRESHR_WEBHOOK_URL")
    [asked] = hook.asked
    assert Webhook(url.encode()).verify(asked.body, asked.headers)["type"] == "crawl.finished"
    assert asked.headers["Authorization"] == "Basic " + base64.b64encode(b"ann:p@ss").decode()


@pytest.mark.parametrize(
    ("settings", "address", "message"),
    [
        ({"notify.webhook_env": "https://hooks.example.org/T0KEN"}, "", "is not the name of a variable"),
        ({"notify.where": "true"}, "", "so nothing would be told"),
        ({"notify.webhook_env": "HOOK"}, "", "HOOK, which notify.webhook_env names, is not set"),
        ({"notify.webhook_env": "HOOK"}, "hooks.example.org/T0KEN", "holds no http or https address"),
        ({"notify.webhook_env": "HOOK", "notify.where": "cost > 1"}, "http://127.0.0.1/T0KEN", "notify.where: the"),
    ],
)
def test_a_mistake_shows_before_any_request(serve, crawled, monkeypatch, settings, address, message):
    site = serve({})
    monkeypatch.setenv("HOOK", address)
    with pytest.raises(UsageError, match=message) as refused:
        crawled(site, settings=settings)
    assert "T0KEN" not in str(refused.value) and site.all_paths == []


def test_under_airflow_the_log_has_it_and_the_schedule_sends_what_is_left(serve, hook, tmp_path, caplog):
    def chain(triggered):
        while triggered:
            run = RoundRun(tmp_path, Request.read(triggered["conf"]), triggered["trigger_run_id"])
            opened = run.open(NOTIFY | {"fetch.delay": 0}, count_of())
            for stage in STAGE_NAMES:
                run.run_stage(opened, stage)
            triggered = run.close(opened)[1]

    caplog.set_level(logging.INFO)
    hook.answers += [Reply(status=404)]
    chain({"trigger_run_id": "first", "conf": {"name": "shop", "seeds": [serve(Shop().pages()).url()]}})
    assert "Pages: 9 added." in caplog.text and "the webhook was not told" in caplog.text and PATH not in caplog.text
    [due] = recrawl_runs(tmp_path, 100, "tick", count_of())
    chain(due)
    assert [one["data"]["added"] for one in hook.taken] == [9] and recrawl_runs(tmp_path, 100, "tock", count_of()) == []
    with pytest.raises(UsageError, match="cannot be set from the form"):
        Request.read({"name": "shop", "overrides": ["notify.webhook_env=HOME"]}).settings()
