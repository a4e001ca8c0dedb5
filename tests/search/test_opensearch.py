"""What only the OpenSearch back end does, against a real server."""

import base64
import hmac
import json
import logging
import re
import ssl
import threading
import traceback
import uuid
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, urlsplit

import pytest
import requests
import trustme

from sites import prose
from threshr.errors import IndexUnavailableError
from threshr.records.search import IndexRecord
from threshr.search.opensearch.signing_in import sign_in_options
from threshr.settings import IndexSettings

PASSWORD = "pä:ss-w0rd"
AUTHORIZATION = "Basic " + base64.b64encode(f"ann:{PASSWORD}".encode()).decode()


def ask(index, path, body=None, method="POST"):
    answer = requests.request(method, "{url}/{name}".format(**index.index_settings) + path, json=body)
    answer.raise_for_status()
    return answer.json()


def stored_names(index):
    return list(ask(index, "-*/_alias", method="GET"))


@pytest.fixture
def proxy(opensearch_url):
    """Start a proxy in front of OpenSearch. `intercept(request, body)` may return a status and an answer instead."""
    servers = []

    def start(intercept, authority=None):
        class Handler(BaseHTTPRequestHandler):
            def forward(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                if not (reply := intercept(self, body)):
                    headers = {"content-type": "application/json"}
                    answer = requests.request(self.command, opensearch_url + self.path, data=body, headers=headers)
                    reply = answer.status_code, answer.json()
                self.send_response(reply[0])
                self.send_header("content-type", "application/json")
                self.send_header("content-length", str(len(content := json.dumps(reply[1]).encode())))
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_POST = do_PUT = do_DELETE = forward

            def log_message(self, *_):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if authority:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert("127.0.0.1").configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        return f"{'https' if authority else 'http'}://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_documents_carry_their_url_and_exact_boost(remote):
    remote.fill({"a": {"text": "Running dogs", "boost": 1, "fields": {"price": 3}}})
    remote.backend.apply([], {remote.url("a"): 0.1 + 0.2}, [], 1.0)
    wanted = [{"match": {"text": "dog"}}, {"term": {"url": remote.url("a")}}, {"range": {"fields.price": {"gt": 2.5}}}]
    [hit] = ask(remote, "/_search", {"query": {"bool": {"must": wanted}}})["hits"]["hits"]
    assert (hit["_source"]["boost"], hit["_source"]["text"]) == (0.1 + 0.2, "Running dogs")


def test_the_stored_template_stems_escapes_filters_and_applies_the_boost(remote):
    text = {"text": 'Die alten Häuser <b> "os.path"', "language": "de"}
    remote.fill({"low": {**text, "boost": 1}, "high": {**text, "boost": 3}, "https://other.net/x": text, "no": "rye"})

    def hits(**params):
        return ask(remote, "/_search/template", {"id": remote.index_settings["name"], "params": params})["hits"]["hits"]

    high, low = hits(query='Haus "}\\', host="example.org")
    assert high["_source"]["url"] == remote.url("high")
    assert high["_score"] / low["_score"] == pytest.approx((1 + 0.3 * 3 / 4) / (1 + 0.3 / 2), rel=1e-5)
    [last] = hits(query="os.path", size=5, **{"from": 2})
    assert "&lt;b&gt;" in last["highlight"]["text"][0]


def test_a_failed_item_is_reported_and_the_rest_go_in(remote):
    remote.fill({"first": "rye"})
    pages = [remote.page("bad", "rye", host="x" * 40_000), remote.page("good", "rye")]
    failures = remote.backend.apply(pages, {remote.url("absent"): 2.0}, [remote.url("never there")], 1.0)
    assert {url: reason.partition(":")[0] for url, reason in failures.items()} == {
        remote.url("bad"): "illegal_argument_exception",
        remote.url("absent"): "document_missing_exception",
    }
    assert sorted(remote.names("rye")) == ["first", "good"]


def test_a_rebuild_is_never_empty_and_clears_up_after_an_interrupted_one(remote):
    remote.fill({"old": "rye"})
    old, counts, done = stored_names(remote), [], threading.Event()

    def interrupted():
        yield remote.page("lost", "rye")
        raise KeyboardInterrupt

    def watch():
        while not done.wait(0.005):
            counts.append(requests.get("{url}/{name}/_count".format(**remote.index_settings)).json().get("count"))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            remote.rebuild(interrupted())
        remote.rebuild(remote.page(f"new{n}", "rye") for n in range(600))
    finally:
        done.set()
        watcher.join()
    assert {1} <= set(counts) <= {1, 600}
    assert remote.search("rye").total == 600
    assert stored_names(remote) == list(ask(remote, "/_alias", method="GET")) != old


def test_an_index_that_threshr_did_not_make_is_left_alone(remote, new_index):
    ask(remote, "/_doc/1?refresh=true", {"precious": True})
    for use in (remote.backend.record, lambda: new_index(**remote.index_settings, take_over=True).rebuild([])):
        with pytest.raises(IndexUnavailableError, match="did not make"):
            use()
    assert ask(remote, "/_count")["count"] == 1


def test_it_backs_off_on_429_for_a_request_and_for_an_item(remote, new_index, proxy):
    bulks = []

    def busy(request, body):
        if "_bulk" in request.path:
            bulks.append(body)
            key = json.loads(body.splitlines()[0])["index"]["_id"]
            item = {"index": {"_id": key, "status": 429, "error": {"type": "rejected_execution_exception"}}}
            return {1: (429, {}), 2: (200, {"errors": True, "items": [item]})}.get(len(bulks))
        return None

    index = new_index(**remote.index_settings | {"url": proxy(busy)})
    index.fill({"a": "rye"})
    assert (len(bulks), index.names("rye")) == (3, ["a"])
    with pytest.raises(IndexUnavailableError, match="429"):
        new_index(**remote.index_settings | {"url": proxy(lambda *_: (429, {})), "retries": 1}).backend.record()


def test_tls_and_basic_auth_work_and_the_password_is_never_shown(
    remote, new_index, proxy, tmp_path, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG)
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    url = proxy(lambda request, _: request.headers["authorization"] != AUTHORIZATION and (401, {}), authority)
    untrusting = remote.index_settings | {"url": url}
    trusting = untrusting | {"ca_bundle": str(tmp_path / "ca.pem")}
    monkeypatch.setenv("THRESHR_OPENSEARCH_USER", "bo")
    monkeypatch.setenv("THRESHR_OPENSEARCH_PASSWORD", PASSWORD)
    shown = ""
    for settings, fix in ((untrusting, "index.ca_bundle"), (trusting, "THRESHR_OPENSEARCH_PASSWORD")):
        with pytest.raises(IndexUnavailableError, match=fix) as refusal:
            new_index(**settings).backend.record()
        shown += "".join(traceback.format_exception(refusal.value))

    monkeypatch.setenv("THRESHR_OPENSEARCH_USER", "ann")
    index = new_index(**trusting)
    index.fill({"a": "rye"})
    assert index.names("rye") == ["a"]
    assert not index.folder.exists()
    shown += caplog.text
    assert PASSWORD not in shown
    assert AUTHORIZATION not in shown


def is_signed(request, body, secret):
    """Check a Signature Version 4 as Amazon's reference describes it, with none of the signer's code."""
    form = r"AWS4-HMAC-SHA256 Credential=KEY/(\d{8}/eu-north-1/es/aws4_request), SignedHeaders=(\S+), Signature=(\w+)"
    if not (given := re.fullmatch(form, request.headers.get("authorization", ""))):
        return False
    scope, names, signature = given.groups()
    address = urlsplit(request.path)
    query = "&".join(sorted(f"{quote(k, safe='')}={quote(v, safe='')}" for k, v in parse_qsl(address.query, True)))
    headers = "".join(f"{name}:{request.headers[name].strip()}\n" for name in names.split(";"))
    canonical = "\n".join([request.command, quote(address.path), query, headers, names, sha256(body).hexdigest()])
    key = f"AWS4{secret}".encode()
    for part in scope.split("/"):
        key = hmac.digest(key, part.encode(), "sha256")
    text = "\n".join(["AWS4-HMAC-SHA256", request.headers["x-amz-date"], scope, sha256(canonical.encode()).hexdigest()])
    is_whole = {"host", "x-amz-security-token"} <= set(names.split(";"))
    return is_whole and hmac.digest(key, text.encode(), "sha256").hex() == signature


@pytest.fixture
def aws(monkeypatch, tmp_path):
    """No credentials of this machine, and no asking for an instance's."""
    for name in ("AWS_PROFILE", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "THRESHR_OPENSEARCH_USER"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))

    def sign_in(secret):
        for name, value in {"ACCESS_KEY_ID": "KEY", "SECRET_ACCESS_KEY": secret, "SESSION_TOKEN": "for-now"}.items():
            monkeypatch.setenv(f"AWS_{name}", value)

    return sign_in


def test_every_request_is_signed_for_amazon(remote, new_index, proxy, aws):
    url = proxy(lambda request, body: not is_signed(request, body, "right") and (403, {}))
    settings = remote.index_settings | {"url": url, "aws_region": "eu-north-1"}
    with pytest.raises(IndexUnavailableError, match="no AWS credentials"):
        new_index(**settings).backend.record()
    aws("wrong")
    with pytest.raises(IndexUnavailableError, match=r"(?s)refused access \(403\).*your AWS identity"):
        new_index(**settings).backend.record()
    aws("right")
    index = new_index(**settings)
    index.fill({"a": "Rye in Łódź"})
    index.fill({"b": "Oats"})
    assert index.names("łódź") == ["a"] and index.search("oast").corrections == {"oast": "oats"}
    assert sorted(index.backend.page_urls()) == [index.url("a"), index.url("b")]


def test_amazons_own_address_names_the_region_unless_a_user_is_given(aws, monkeypatch):
    aws("right")
    for host in ("search-a-b1.eu-north-1.es.amazonaws.com", "search-a-b1.aos.eu-north-1.on.aws"):
        settings = IndexSettings(url=f"https://{host}")  # nothing is sent
        assert "/eu-north-1/es/" in sign_in_options(settings)["http_auth"]("GET", settings.url, None)["Authorization"]
    monkeypatch.setenv("THRESHR_OPENSEARCH_USER", "ann")
    assert sign_in_options(settings).keys() == {"headers"}
    with pytest.raises(IndexUnavailableError, match="Serverless"):
        sign_in_options(IndexSettings(url="https://a1.eu-north-1.aoss.amazonaws.com"))


def test_a_cluster_that_balances_three_zones_gets_a_copy_for_each(remote, new_index, proxy):
    """The refusal is a real server's. Setting zones on the shared one would stop the other tests' indexes."""
    reason = "Validation Failed: 1: expected max cap on auto expand to be a multiple of total awareness attributes [3];"
    refusal = 400, {"error": {"type": "validation_exception", "reason": reason}}
    url = proxy(lambda request, body: b'"number_of_shards"' in body and b'"0-2"' not in body and refusal)
    for name in "ab":  # the second is a later round, in another process
        new_index(**remote.index_settings | {"url": url}).fill({name: "rye"})
    [stored] = ask(remote, "/_settings", method="GET").values()
    assert stored["settings"]["index"]["auto_expand_replicas"] == "0-2" and remote.search("rye").total == 2


def test_the_rarest_of_thousands_of_fields_and_columns_filters(remote):
    def fields(n):
        own = {f"size{n}x{k}": k for k in range(90)}
        return own | {"attributes": {f"Threads {n}x{k}": str(400 + k) for k in range(90)}}

    remote.fill({f"p{n}": {"text": "linen", "fields": fields(n)} for n in range(30)})
    for query in ("size9x89:89", "attributes.threads_9x89:489"):
        results = remote.search(query, facets=["size9x89"])
        assert ([hit.url for hit in results], results.notices) == ([remote.url("p9")], [])
        assert results.facets == {"size9x89": {"89": 1}}


def test_a_password_in_the_url_is_refused_without_being_repeated():
    with pytest.raises(ValueError, match="credentials") as refusal:
        IndexSettings(url="https://ann:hunter2@localhost:9200")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("reply", [(503, {}), (200, {"hello": "there"}), (200, "a web page")])
def test_a_server_that_is_down_or_is_something_else_is_unavailable(new_index, proxy, reply):
    index = new_index(backend="opensearch", url=proxy(lambda *_: reply))
    for use in (index.backend.record, lambda: index.search("rye")):
        with pytest.raises(IndexUnavailableError, match="fix:"):
            use()


def test_shards_and_replicas_are_settings_and_do_not_change_the_ranking(remote, new_index):
    sharded = new_index(**remote.index_settings | {"name": f"sharded-{uuid.uuid4().hex}", "shards": 3, "replicas": 2})
    pages = {f"p{n}": prose(n, 16 + n) for n in range(30)}
    for index in (remote, sharded):
        index.fill(pages)
    [stored] = (one["settings"]["index"] for one in ask(sharded, "/_settings", method="GET").values())
    assert (stored["number_of_shards"], stored["auto_expand_replicas"]) == ("3", "0-2")
    for settings in ({}, {"model": "bim"}, {"pseudo_feedback": 3}):
        one, several = (index.search("heron mill barn", settings, limit=30) for index in (remote, sharded))
        assert {hit.url: hit.score for hit in several} == pytest.approx({hit.url: hit.score for hit in one}, rel=1e-4)


def refusing_items(status, kind):
    def intercept(request, body):
        if "_bulk" in request.path:
            keys = [json.loads(line)["index"]["_id"] for line in body.splitlines()[::2]]
            items = [{"index": {"_id": key, "status": status, "error": {"type": kind}}} for key in keys]
            return 200, {"errors": bool(kind), "items": items if kind else [{"index": {"status": 201}} for _ in keys]}
        return None

    return intercept


def through(index, url, **settings):
    """The same crawl's index, reached at another address."""
    return type(index)(index.folder, **index.index_settings | {"url": url} | settings)


@pytest.mark.parametrize(
    ("status", "kind", "message"),
    [
        (429, "rejected_execution_exception", "with 429"),
        (503, "unavailable_shards_exception", "with 503"),
        (400, "illegal_argument_exception", "refused every page"),
        (201, "", "holds 0 of the 1 pages"),
    ],
)
def test_a_rebuild_that_is_not_whole_leaves_the_old_index(remote, proxy, status, kind, message):
    remote.fill({"old": "rye"})
    with pytest.raises(IndexUnavailableError, match=message):
        through(remote, proxy(refusing_items(status, kind)), retries=0).rebuild([remote.page("new", "rye")])
    assert remote.names("rye") == ["old"]
    assert len(stored_names(remote)) == 1


def test_a_cap_on_requests_costs_only_the_page_that_exceeds_it(remote, proxy):
    remote.fill({})
    capped = through(remote, proxy(lambda request, body: "_bulk" in request.path and len(body) > 20_000 and (413, {})))
    pages = [capped.page(f"p{n}", "rye " + prose(n) * (200 if n == 7 else 1)) for n in range(40)]
    for failures in (capped.backend.apply(pages, {}, [], 1.0), capped.rebuild(pages)):
        assert {url: why.partition(":")[0] for url, why in failures.items()} == {capped.url("p7"): "too_large"}
    assert capped.search("rye").total == 39


def test_fields_of_any_type_and_number_are_indexed_filtered_and_returned(remote):
    fields = [{"stock": True}, {"stock": "unknown"}, {"stock": 3}, {"mixed": [1, "a"]}, {"size": 1}, {"size": False}]
    fields += [{f"f{page}_{n}": n for n in range(100)} for page in range(11)]
    remote.fill({f"p{n}": {"text": "rye", "fields": own} for n, own in enumerate(fields)})
    found = {hit.url: hit.fields for hit in remote.search("rye", limit=20)}
    assert found == {remote.url(f"p{n}"): own for n, own in enumerate(fields)}
    assert remote.names("rye stock:unknown") == ["p1"]


def test_a_full_disk_is_named_at_once(remote, proxy):
    remote.fill({"old": "rye"})
    ask(remote, "/_settings", {"index.blocks.read_only_allow_delete": True}, "PUT")  # as the flood stage does
    for pages in ([remote.page("new", "rye")], []):
        writes = []
        watched = proxy(lambda request, _, writes=writes: writes.append(request.command != "GET"))
        with pytest.raises(IndexUnavailableError, match="free some disk"):
            through(remote, watched, retries=1).backend.apply(pages, {}, [], 1.0)
        assert sum(writes) == 1


@pytest.mark.parametrize(("scheme", "port"), [("http", 80), ("https", 443)])
def test_an_address_without_a_port_means_its_scheme_s(new_index, scheme, port):
    index = new_index(backend="opensearch", url=f"{scheme}://127.0.0.1/search")
    connection = index.backend._client.transport.get_connection()  # nothing is sent
    assert (connection.host, connection.url_prefix) == (f"{scheme}://127.0.0.1:{port}", "/search")


def test_the_template_takes_any_language_and_any_length(remote):
    remote.fill(
        {"de": {"text": "Die alten Häuser", "language": "de"}, "pl": {"text": "Stare meetings", "language": "pl"}}
    )

    def urls(**params):
        answer = ask(remote, "/_search/template", {"id": remote.index_settings["name"], "params": params})
        return [hit["_source"]["url"] for hit in answer["hits"]["hits"]]

    for language in ("pl", "ja", "pt-BR"):
        assert urls(query="meeting", language=language) == [remote.url("pl")]
    assert (urls(query="Haus", language="de"), urls(query="meeting", language="de")) == ([remote.url("de")], [])
    assert urls(query="Haus " + " ".join(f"word{n}" for n in range(1500)), language="de") == [remote.url("de")]


def test_a_lost_writing_alias_is_mended_and_an_index_without_its_own_is_replaced(remote):
    remote.fill({"a": "rye"})
    [name], url = stored_names(remote), remote.index_settings["url"]
    requests.delete(f"{url}/{name}/_alias/{name}-writing").raise_for_status()
    remote.fill({"b": "rye"})
    assert sorted(remote.names("rye")) == ["a", "b"]
    requests.delete(f"{url}/{name}/_alias/{remote.index_settings['name']}").raise_for_status()
    assert remote.backend.record() is None
    remote.fill({"c": "rye"})
    assert remote.names("rye") == ["c"] and name not in stored_names(remote)


@pytest.mark.parametrize("whose", ["ours", "theirs"])
def test_a_restored_copy_beside_the_live_index_is_noticed_and_replaced(remote, whose):
    remote.fill({"a": "rye"})
    remote.backend.set_record(IndexRecord("ours", applied=1))
    meta = {"record": {"crawl": whose, "applied": 1}}
    ask(remote, "-restored", {"mappings": {"_meta": meta}, "aliases": {remote.index_settings["name"]: {}}}, "PUT")
    record = remote.backend.record()
    assert (record.applied, record.crawl == "ours") == (None, whose == "ours")
    with pytest.raises(IndexUnavailableError, match="2 indexes"):
        remote.search("rye")
    remote.rebuild([])
    assert len(stored_names(remote)) == 1


def test_a_first_index_is_kept_though_the_server_was_too_busy_for_a_page(remote, proxy):
    busy = through(remote, proxy(refusing_items(429, "rejected_execution_exception")), retries=0)
    assert list(busy.rebuild([remote.page("a", "rye")])) == [remote.url("a")] and remote.backend.record()
