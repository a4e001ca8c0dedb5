"""Apply a change of `hosts.HOST.ignore` or `fetch.robots_tokens` to the known URLs."""

from threshr.execution.workspace import Workspace
from threshr.fetching.robots import RobotsRules
from threshr.records.fetching import origin_of
from threshr.store.sql_files import Relation
from threshr.store.tables import Tables


def with_robots_rechecked(workspace: Workspace, tables: Tables, urls: Relation) -> Relation:
    """Make due each URL that was blocked and is now allowed, or was fetched and is now forbidden."""
    rules, flipped, names = {}, [], workspace.settings.fetch.robot_names
    for host, files in tables.select("host_states", "host, robots"):
        is_overruled = "robots.txt" in workspace.settings.for_host(host).ignore
        for file in files or ():
            if "disallow" in (file["text"] or "").lower():
                rules[file["origin"]] = RobotsRules(file["text"], names, is_overruled=is_overruled)
    if not rules:
        return urls
    for batch in tables.batches("crawldb", "url, status", "status = 'fetched' or reason = 'robots_disallowed'"):
        for url, status in batch:
            if (own := rules.get(origin_of(url))) and own.allows(url) != (status == "fetched"):
                flipped.append((url,))
    return tables.view("filters/rechecked_urls", known_urls=urls, flipped_urls=tables.put({"url": "text"}, flipped))


def without_overruled_evidence(workspace: Workspace, tables: Tables) -> dict[str, Relation]:
    """URL patterns that were retired for their `noindex` pages must be judged again."""
    hosts = tables.column("pattern_evidence", "distinct host")
    overruled = [host for host in hosts if workspace.settings.for_host(host).ignore]
    return {"pattern_evidence": tables.make("filters/kept_evidence", hosts=overruled)} if overruled else {}
