"""Refuse settings that load but cannot work, before anything is fetched or written."""

import logging
import shutil
from functools import cache
from pathlib import Path

from threshr.documents import check_selector
from threshr.errors import UsageError
from threshr.extensions import load_extension
from threshr.fetching.credentials import given_secrets
from threshr.fetching.secrets import is_distinct
from threshr.login.cookie_files import read_cookie_file
from threshr.scoring.filters import ScoringChain
from threshr.search.indexing.owner import check_index_place
from threshr.settings import ParseSettings, Settings
from threshr.settings.crawling import SELECTOR_KEYS
from threshr.settings.loading import locate
from threshr.store.folder import CrawlFolder
from threshr.urls.filters import UrlFilter
from threshr.urls.normalise import Normaliser
from threshr.urls.patterns import PatternError, compile_pattern

log = logging.getLogger(__name__)


def check_settings(folder: CrawlFolder, settings: Settings) -> None:
    with folder.naming_originals():
        _check_settings(folder, settings)
    check_index_place(folder, settings)


def _check_settings(folder: CrawlFolder, settings: Settings) -> None:
    def place(key: str, value: str = "") -> str:
        return locate(folder.settings_file, key, value)

    try:
        Normaliser(settings.scope.rewrite)
        UrlFilter(settings, (), folder.user_file)
        for pattern, _ in settings.patterns.kinds:
            compile_pattern(pattern, "patterns.kinds")
    except PatternError as error:
        where = (
            place(error.where, error.text) if error.where.startswith(("scope.", "patterns.", "hosts.")) else error.where
        )
        raise UsageError(error.cause, error.fix, where) from None
    try:
        ScoringChain(settings)
        load_extension("schedules", settings.recrawl.schedule, "recrawl.schedule")
        load_extension("chunkers", settings.parse.chunker, "parse.chunker")
        for name in set(settings.parse.processors) - set(ParseSettings().processors):  # ours are slow to import
            load_extension("processors", name, "parse.processors")
        load_extension("backends", settings.index.backend, "index.backend")
    except UsageError as error:
        raise UsageError(error.cause, error.fix, error.where or place(error.cause.partition(":")[0])) from None
    if settings.focus.is_set:
        _check_focus(folder, settings)
    for host, own in settings.hosts.items():
        selectors = [(key, css) for key in SELECTOR_KEYS for css in own.selectors(key)]
        for name in ("user_selector", "password_selector", "submit_selector"):
            selectors += [(f"login.{name}", css)] if (css := getattr(own.login, name, "")) else []
        if own.login and own.login.url and not Normaliser()(own.login.url):
            fix = "write it as https://example.org/login."
            raise UsageError("login.url is not an address.", fix, place(f"hosts.{host}.login.url"))
        for key, css in selectors:
            if cause := check_selector(css):
                raise UsageError(cause, "write it as in div.footer.", place(f"hosts.{host}.{key}", css))


def _check_focus(folder: CrawlFolder, settings: Settings) -> None:
    from threshr.focus.taxonomy import examples_of, file_text
    from threshr.outline.language import check_language

    if settings.focus.language:
        check_language(settings.focus.language, locate(folder.settings_file, "focus.language"))
    for file in examples_of(settings, folder.user_file).files:
        file_text(file, settings)


def check_fetch_settings(folder: CrawlFolder, settings: Settings) -> None:
    if settings.search.semantic:  # so that a missing extra or model is known before the crawl, and not after it
        from threshr.search.semantic.embedding import at_revision, load_embedder, model_name, revision_to_use
        from threshr.store.embeddings import EmbeddingFiles

        recorded = EmbeddingFiles(folder.storage, model_name(settings)).revision()
        load_embedder(at_revision(settings, revision_to_use(settings, recorded)))
    for host, own in settings.hosts.items():
        if not all(map(is_distinct, filter(None, given_secrets(host, own)))):
            _warn_of_plain_secret(host)
        if own.login and own.login.cookies_file:
            read_cookie_file(folder.user_file(own.login.cookies_file))
    if (browser := settings.render.browser) and not shutil.which(browser):
        where = locate(folder.settings_file, "render.browser")
        raise UsageError(f"render.browser: there is no program {browser}.", "give the full path of Chromium.", where)
    if (bundle := settings.fetch.ca_bundle) and not Path(bundle).exists():
        where = locate(folder.settings_file, "fetch.ca_bundle")
        raise UsageError(f"fetch.ca_bundle: there is no {bundle}.", "give the full path of a PEM file.", where)


@cache  # once, and not in each round
def _warn_of_plain_secret(host: str) -> None:
    log.warning(
        "warning: a secret for %s is so like a plain word or number that it cannot be withheld: "
        "a page that repeats it is stored and exported with it.\n  Use one of 12 characters or more.",
        host,
    )
