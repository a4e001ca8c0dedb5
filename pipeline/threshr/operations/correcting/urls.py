"""The settings that reverse the verdict on a URL, or its page's kind."""

from collections.abc import Iterator
from typing import Any

from threshr.execution.workspace import Workspace
from threshr.frontier.url_filters import seeds_of
from threshr.operations.correcting.correction import Correction, host_key, with_values
from threshr.operations.correcting.stored_page import StoredPage
from threshr.pages.problems import INTERSTITIALS
from threshr.records.harm import SIGNS
from threshr.settings import Settings
from threshr.settings.keys import Key
from threshr.store.sql_files import literal
from threshr.store.tables import Tables
from threshr.urls.filters import UrlFilter
from threshr.urls.harm.commands import is_command
from threshr.urls.harm.rules import rule_for
from threshr.urls.normalise import host_of
from threshr.urls.patterns import escaped

# The reasons that scope.keep overrules, beside those of traps.
GUESSES = INTERSTITIALS | {"not_text", "retired_pattern", "alias", "soft_404", "meta_refresh", "needs_javascript"}
GUESSES |= {"utility", "view", "duplicate", "near_duplicate"}
_OWNER_ONLY = ", if the site is your own"


def verdict_correction(
    workspace: Workspace, tables: Tables, url: str, reason: str, stored: StoredPage | None
) -> Correction | None:
    """The first that lets the URL through the filters and, if it has a stored page, leaves that with no problem.

    A reason that is a fact has none, and one that is the user's own setting names that already.
    """
    settings = workspace.settings
    if tables.has_rows("crawldb", f"url = $url and depth > {tables.value('max_depth')} and not is_seed", url=url):
        return None
    is_doubted = f"url = $url and (link_verdict in {literal(list(map(int, SIGNS)))} or reason = 'sent_back')"
    may_do_harm = is_command(url) or tables.has_rows("crawldb", is_doubted, url=url)
    for caution, values in _candidates(url, reason, settings, may_do_harm=may_do_harm, has_page=bool(stored)):
        changed = with_values(settings, values)
        wanted = UrlFilter(changed, seeds_of(tables), workspace.folder.user_file)
        if changed == settings or wanted.reason_against(url) or (stored and wanted.is_follow_only(url)):
            continue
        if stored is None or not stored.problem_under(changed):
            return Correction.of(("index it" if stored else "fetch it") + caution, values)
    return None


def removal_correction(url: str, settings: Settings) -> Correction:
    return Correction.of(
        "leave it out of the index", {("scope", "follow_only"): _with(settings.scope.follow_only, _only(url))}
    )


def kind_correction(url: str, kind: str, settings: Settings) -> Correction:
    pattern, other = _only(url), "content" if kind == "listing" else "listing"
    kinds = [(pattern, other), *(rule for rule in settings.patterns.kinds if rule[0] != pattern)]
    does = "make it content" if other == "content" else "make it a listing"
    return Correction.of(does, {("patterns", "kinds"): kinds})


def _candidates(
    url: str, reason: str, settings: Settings, *, may_do_harm: bool, has_page: bool
) -> Iterator[tuple[str, dict[Key, Any]]]:
    scope, host = settings.scope, host_of(url)

    def ignoring(name: str) -> dict[Key, Any]:
        return {host_key(settings, host, "ignore"): _with(settings.for_host(host).ignore, name)}

    if reason == "harmful_link":
        yield ", if it only reads", {("scope", "rules"): _with(scope.rules, rule_for(url))}
    elif reason == "robots_disallowed":
        yield _OWNER_ONLY, ignoring("robots.txt")
    elif reason == "out_of_scope":
        for wider in ("host", "domain"):
            yield "", {("scope", "within"): wider}
    elif reason == "noindex":
        yield _OWNER_ONLY, ignoring("noindex")
    # A regex for one whole URL would also allow a link that does harm, and the reason does not warn of that.
    if (reason in GUESSES or reason == "noindex" or reason.startswith("trap_")) and not may_do_harm:
        keeping: dict[Key, Any] = {("scope", "keep"): _with(scope.keep, _only(url))}
        if reason != "noindex":
            yield "", keeping
        if has_page:
            yield _OWNER_ONLY, keeping | ignoring("noindex")


def _only(url: str) -> str:
    return f"^{escaped(url)}$"


def _with(values: tuple[str, ...], value: str) -> list[str]:
    return list(dict.fromkeys([*values, value]))
