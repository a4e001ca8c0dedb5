from sites import cli
from threshr.settings.loading import load_settings
from threshr.urls.filters import UrlFilter
from threshr.urls.normalise import Normaliser

PROPERTIES = {
    "http.agent.name": "parish-bot",
    "http.timeout": "20000",
    "pace": "2.5",
    "fetcher.server.delay": "${pace}",
    "generate.max.count": "-1",
    "db.fetch.schedule.class": "org.apache.nutch.crawl.DefaultFetchSchedule",
    "db.fetch.retry.max": "many",
    "http.proxy.password": "s3cret",
    "plugin.includes": "protocol-http|urlfilter-(regex|domain)|urlnormalizer-(basic|regex)",
}


def test_a_nutch_conf_folder_becomes_settings(tmp_path):
    properties = "".join(f"<property><name>{n}</name><value>{v}</value></property>" for n, v in PROPERTIES.items())
    files = {
        "nutch-site.xml": f'<?xml version="1.0" encoding="UTF-8"?>\n<configuration>{properties}</configuration>',
        "regex-urlfilter.txt": "# skip\n-(?i)\\.ZIP$\n>b.example\n-/private\n<\n+/p\n",
        "domain-urlfilter.txt": "# hosts\nExample\n",
        "regex-normalize.xml": "<regex-normalize><regex><pattern>/page/(\\d+)$</pattern>"
        "<substitution>/p\\?n=$1</substitution></regex></regex-normalize>",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    report = cli("init", "--from-nutch", tmp_path, "--dir", tmp_path / "crawl").stderr

    settings = load_settings(tmp_path / "crawl" / "threshr.toml", {})
    assert (settings.fetch.delay, settings.fetch.timeout, settings.recrawl.schedule) == (2.5, 20, "fixed")
    assert settings.fetch.user_agent.startswith("parish-bot") and settings.scope.within == "any"
    assert Normaliser(settings.scope.rewrite)("http://a.example/page/7") == "http://a.example/p?n=7"
    urls = ["a.example/private", "b.example/private", "a.example/p.zip", "a.example/other", "example.org/p"]
    verdicts = [UrlFilter(settings, [], tmp_path).reason_against(f"http://{url}") for url in urls]
    assert verdicts == [None, "url_rule", "url_rule", "url_rule", "domain_list"]
    assert "db.fetch.retry.max" in report and "http.proxy.password" in report and "s3cret" not in report
