from operator import attrgetter

import msgspec
import pytest

from sites import cli
from threshr import Crawl, UsageError
from threshr.settings import Settings, keys
from threshr.settings.loading import load_settings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[fetch]\ndealy = 2", r':2: fetch.dealy: no such setting.\n  fix: did you mean "delay"'),
        ("\n[fetsh]\ndelay = 2", r':2: fetsh: no such section.\n  fix: did you mean "fetch"'),
        ("delay = 2", r":1: delay: .*\n  fix: did you mean fetch.delay"),
        ("[fetch]\n\ndelay = -1", r":3: fetch.delay: expected `float` >= 0"),
        ("[fetch]\ndelay = nan", r":2: fetch.delay"),
        ("noise.mode = 'sight'", r":1: noise.mode: .*\n  fix: use one of: .*site"),
        ("[fetch]\ndelay = 1,5", r":2: not valid TOML"),
        ('[fetch]\nuser_agent = "a\\nb"', r":2: fetch.user_agent: .*not a valid header"),
        ("[scope]\nrules = [\n  '+a',\n  '-(b',\n]", r':4: "\(b" is not a valid regex'),
        ("[scope]\nrules = ['b']", r':2: "b" is not a rule'),
        ("[recrawl]\nschedule = 'adaptve'", r':2: .*\n  fix: did you mean "adaptive"'),
        ("[hosts.example.org]\ndelay = 2", r":1: .*\n  fix: a host name needs quotes"),
        ("[hosts.'example.org']\nexclude = ['div[']", r":2: .*not a CSS selector"),
        ("[hosts.'example.org']\nheaders = {Authorization = 'x'}", r":2: .*is a secret"),
    ],
)
def test_a_mistake_gets_file_line_cause_and_fix(tmp_path, text, message):
    (tmp_path / "threshr.toml").write_text(text)
    with pytest.raises(UsageError, match=f"threshr.toml{message}"):
        Crawl.create(tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["threshr.toml"]


def test_flags_at_creation_are_written_and_later_ones_are_not(serve, tmp_path):
    site, file = serve({}), tmp_path / "threshr.toml"
    flags = ["--delay", 0, "--set", "parse.skip_tags=select,form", "--set", r"scope.rules=-\d{2,3}"]
    cli("crawl", site.url(), "--dir", tmp_path, "--rounds", 1, *flags, status=1, env={"THRESHR_FETCH_TRIES": "1"})
    written = file.read_text()
    cli("crawl", site.url(), "--dir", tmp_path, "--delay", 0.1, "--set", "noise.mode=off", status=1)
    settings = load_settings(file, {})
    assert file.read_text() == written
    assert (settings.fetch.delay, settings.fetch.tries, settings.noise.mode) == (0, 3, "site")
    assert (settings.parse.skip_tags, settings.scope.rules) == (("select", "form"), (r"-\d{2,3}",))


def test_variables_beat_the_file_and_overrides_beat_variables(tmp_path, monkeypatch):
    (tmp_path / "threshr.toml").write_text("[fetch]\ndelay = 2\ntries = 2\ntimeout = 2")
    monkeypatch.setenv("THRESHR_FETCH_DELAY", "3")
    monkeypatch.setenv("THRESHR_FETCH__TRIES", "3")
    fetch = load_settings(tmp_path / "threshr.toml", {"fetch.delay": "4"}).fetch
    assert (fetch.timeout, fetch.tries, fetch.delay) == (2, 3, 4)
    monkeypatch.setenv("THRESHR_FETCH_DELAY", "soon")
    with pytest.raises(UsageError, match=r"THRESHR_FETCH_DELAY: fetch\.delay"):
        load_settings(None, {})


def test_every_commented_default_is_a_valid_setting(tmp_path):
    file = tmp_path / "threshr.toml"
    head = cli("settings").stdout.partition("[hosts.")[0]
    lines = [
        line[2:] if line.partition(" = ")[0][2:].isidentifier() and line[0] == "#" else line
        for line in head.split("\n")
    ]
    file.write_text("\n".join(lines))
    assert sum(" = " in line and line[0] != "#" for line in lines) > 40
    assert load_settings(file, {}) == load_settings(None, {})
    assert cli("settings", "notify").stdout in head
    assert 'did you mean "fetch"' in cli("settings", "fech", status=2).stderr


def test_a_proxy_password_is_not_written(tmp_path):
    with pytest.raises(UsageError, match="THRESHR_FETCH_PROXY"):
        Crawl.create(tmp_path, settings={"fetch.proxy": "http://ann:pw@127.0.0.1:3128"})


def test_a_ports_table_adds_to_its_hosts():
    shared = {"delay": 9, "bearer_env": "A", "headers.X-A": "1", "interval": 5}
    own = {"basic_env": "B", "headers.X-B": "2", "interval": 6}
    given = {f"hosts.a.org.{key}": value for key, value in shared.items()}
    host = load_settings(None, given | {f"hosts.a.org:81.{key}": value for key, value in own.items()}).for_host(
        "a.org:81"
    )
    assert (host.delay, host.interval, host.headers) == (9, 6, {"X-A": "1", "X-B": "2"})
    assert (host.bearer_env, host.basic_env) == ("", "B")


@pytest.mark.parametrize(
    ("key", "text", "items"),
    [
        ("scope.deny_domains", "a.org,b.org:8080, *.c.org", ("a.org", "b.org:8080", "*.c.org")),
        ("scope.deny_domains", "https://a.org/,b.org", ("https://a.org/", "b.org")),
        ("focus.like", "https://a.org/x,y,https://b.org/", ("https://a.org/x,y", "https://b.org/")),
        ("scope.follow_only", "/p{1,2}/", ("/p{1,2}/",)),
    ],
)
def test_a_typed_list_is_split_between_its_items(key, text, items):
    assert attrgetter(key)(load_settings(None, {key: text})) == items


def test_the_variables_of_a_kubernetes_service_are_no_settings(monkeypatch):
    for suffix in ("SERVICE_HOST", "SERVICE_PORT", "SERVICE_PORT_WEB", "PORT", "PORT_8786_TCP", "PORT_8786_TCP_ADDR"):
        monkeypatch.setenv(f"THRESHR_DASK_SCHEDULER_{suffix}", "1")
        monkeypatch.setenv(f"THRESHR_SEARCH_{suffix}", "1")
    assert load_settings(None, {}) == Settings()
    monkeypatch.setenv("THRESHR_DASK_SHEDULER", "local")
    with pytest.raises(UsageError, match='did you mean "scheduler"'):
        load_settings(None, {})


def test_a_key_is_split_by_the_tables_that_a_host_has(monkeypatch):
    login = msgspec.defstruct("Login", [("url", str, "")])
    host = msgspec.defstruct("Host", [("login", login | None, None)])
    root = msgspec.inspect.type_info(msgspec.defstruct("Root", [("hosts", dict[str, host])]))
    assert keys.split_key("hosts.a.org.headers_env.X-Key") == ("hosts", "a.org", "headers_env", "X-Key")
    assert keys.split_key("hosts.headers.org.delay") == ("hosts", "headers.org", "delay")
    monkeypatch.setattr(keys, "_settings_type", lambda: root)
    assert keys.split_key("hosts.login.a.org:81.login.url") == ("hosts", "login.a.org:81", "login", "url")
    assert keys.typed_value(("hosts", "a.org", "login", "url"), "7") == "7"
