"""Apply a change of `hosts.HOST.ignore` or `fetch.robots_tokens` to the known URLs."""

from threshr.execution.workspace import Workspace
from threshr.fetching.robots import RobotsRules
from threshr.records.fetching import origin_of
from threshr.store.sql_files import Relation, filtered, literal
from threshr.store.tables import Tables


def stored_rules(workspace: Workspace, tables: Tables, only_host: str = "") -> dict[str, RobotsRules]:
    """By origin: each robots.txt that the crawl last read, under today's settings."""
    rules, names = {}, workspace.settings.fetch.robot_names
    for host, files in tables.select("host_states", "host, robots", "$host in ('', host)", host=only_host):
        is_overruled = not workspace.settings.obeys_robots(host)
        for file in files or ():
            if file["text"]:
                rules[file["origin"]] = RobotsRules(file["text"], names, is_overruled=is_overruled)
    return rules


def flipped_urls(workspace: Workspace, tables: Tables) -> Relation:
    """Each URL that was blocked and is now allowed, or was fetched and is now forbidden."""
    rules = stored_rules(workspace, tables)
    judged = "status = 'fetched' or reason = 'robots_disallowed'"
    flipped = (
        (url,)
        for url, status in (tables.stream("crawldb", "url, status", judged) if rules else ())
        if (own := rules.get(origin_of(url))) and own.allows(url) != (status == "fetched")
    )
    return tables.put({"url": "text"}, flipped)


def standing_evidence(workspace: Workspace, tables: Tables) -> Relation:
    """URL patterns that were retired for their `noindex` pages must be judged again."""
    settings, hosts = workspace.settings, tables.distinct("pattern_evidence", "host")
    # Without the learning, the views must not go on saying that URLs are retired.
    forgotten = [host for host in hosts if settings.for_host(host).ignore or not settings.patterns.learn]
    return filtered(tables["pattern_evidence"], f"host not in (select unnest({literal(forgotten)}::text[]))")
