"""Describe each reason that a URL is not in the index."""

import re
from http import HTTPStatus

REASONS = {
    "not_fetched_yet": "waiting to be fetched",
    "not_merged_yet": "found by a link, and waiting for the filters",
    "budget_spent": "beyond the limit of pages (scope.max_pages, or its host's max_pages)",
    "harvest_dry": "left out, since the harvest has dried up (focus.min_harvest)",
    "never_linked": "no seed, link or sitemap has led to it",
    "out_of_scope": "outside the scope (scope.within)",
    "domain_list": "refused by a list of domains (scope.allow_domains, scope.deny_domains)",
    "url_rule": "refused by a rule (scope.rules, scope.rules_file, or its host's rules)",
    "not_text": "an image, a style or another file without text",
    "max_depth": "too many links away from a seed (scope.max_depth, or its host's max_depth)",
    "trap_barren": "behind a long chain of pages with no new words (scope.max_barren)",
    "off_topic": "linked only from pages that are off the topic (focus.mode, focus.distance)",
    "off_language": "linked only from pages in other languages (focus.mode, focus.distance)",
    "focus_sitemap": "a sitemap, which a focused crawl does not read",
    "trap_calendar": "a calendar's far future",
    "trap_growing_query": "a query that keeps growing",
    "trap_long_url": "an overlong URL",
    "trap_repeating_path": "a path that repeats itself",
    "removed": "removed by `threshr remove`; inject it to undo that",
    "harmful_link": "a link that may log out, delete, vote or change something else; `explain` says how to allow it",
    "sent_back": "its link, or one like it, only sent the crawler back, as a command does",
    "holds_secret": "its address holds a password, a token or the session's key",
    "retired_pattern": "of a URL pattern that has given too little (patterns.learn)",
    "alias": "differs from another URL only in a part that changes nothing (patterns.learn)",
    "utility": "a form, a basket, an empty list or another page with nothing of its own (patterns.kinds)",
    "view": "made of other pages' text, as another order of a list or a whole thread is (patterns.kinds)",
    "rewritten": "a rule turns it into another URL (scope.rewrite)",
    "retry_after": "its server asked for a pause (Retry-After)",
    "follow_only": "followed but not indexed (scope.follow_only)",
    "robots_disallowed": "forbidden by robots.txt",
    "crawl_delay_too_long": "robots.txt asks for too long a delay (fetch.max_crawl_delay)",
    "private_address": "at a private address, and not on a seed's host (fetch.allow_private)",
    "dns_failure": "its host name does not resolve",
    "connection_failure": "its server refused or dropped the connection",
    "tls_failure": "its certificate is not trusted, or TLS failed (fetch.ca_bundle)",
    "proxy_failure": "the proxy could not be reached",
    "timeout": "its server stopped sending (fetch.timeout)",
    "deadline": "its response took too long (fetch.deadline)",
    "cut_off": "its response was cut short",
    "bad_response": "its headers are too large, or disagree on its length",
    "bad_encoding": "its compression is damaged",
    "too_large": "too large, as served or when unpacked (fetch.max_bytes)",
    "redirected": "redirects to another URL",
    "redirect_loop": "redirects to itself",
    "too_many_redirects": "at the end of too many redirects",
    "bad_redirect": "redirects to no http or https address",
    "meta_refresh": "only forwards to another page",
    "noindex": "asks not to be indexed, or is past the date that it gives for that",
    "soft_404": 'says "not found" with status 200',
    "bot_challenge": "a bot check was served in its place, with status 200",
    "maintenance_page": "a maintenance notice was served in its place, with status 200",
    "login_required": "a log-in form was served in its place, with status 200",
    "needs_javascript": "empty without JavaScript, and not rendered (render.mode) or empty even then",
    "needs_browser": "needs a browser: install Chromium, or run `playwright install --with-deps chromium`",
    "not_rendered": "kept as served, since no browser could try it; `detail` in the view `fetches` says why",
    "partly_rendered": "may not be whole; `detail` in the view `fetches` says why",
    "render_timeout": "its scripts kept the browser busy (render.deadline)",
    "render_incomplete": "a script or data that it needs could not be fetched, or it crashed; any stored text stays",
    "browser_crashed": "the browser crashed on it, or needed too much memory (render.megabytes)",
    "session_lost": "answered as to a stranger, in spite of the host's log-in or credentials: the session has ended",
    "session_unchecked": "failed, or was forbidden, while the session could not be checked; any stored text stays",
    "login_refused": "its log-in was refused: correct the user name or the password, or run with --refetch",
    "login_expired": "its saved session has ended: log in, and save the cookies again (login.cookies_file)",
    "login_form_unusable": "its log-in form was not found, or sends the password elsewhere (login.url)",
    "login_unavailable": "its log-in page did not answer properly",
    "empty": "holds no text",
    "unsupported_type": "of a type that cannot be read without Tika (parse.tika_url)",
    "needs_libreoffice": "an old Office file: install LibreOffice, and run `threshr reparse`",
    "needs_ocr": "a scan: run `apt install tesseract-ocr`, or what `explain` names, and then `threshr reparse`",
    "tika_unavailable": "the Tika server did not answer: start it, and run `threshr reparse`",
    "damaged": "a damaged file",
    "encrypted": "an encrypted file",
    "damaged_or_encrypted": "a damaged or encrypted file",
    "garbled": "a PDF whose fonts do not say which characters they draw",
    "scanned": "pictures in which OCR made out no text",
    "too_slow": "took too long to read (parse.convert_seconds)",
    "too_deep": "nested too deeply to be read",
    "converter_crashed": "its converter crashed, or needed too much memory (parse.convert_megabytes)",
    "converter_unavailable": "its converter's library cannot be loaded: reinstall threshr, and run `threshr reparse`",
    "unreadable": "could not be read; `threshr parse URL` tries it again",
    "duplicate": "has the same text as another page, or only a part of it",
    "near_duplicate": "has nearly the same text as another page (duplicates.hide_near)",
    "sitemap": "a sitemap",
    "feed": "a feed",
    "deletion_held": "vanished or changed along with many others, so its deletion is held",
    "deleted": "its deletion was confirmed",
}
REFUSALS = ("robots_disallowed", "noindex")  # of a site that works, which its owner can overrule


def down_in_words(reason: str | None) -> str:
    """What to say of a host that gives no page."""
    return "turns crawlers away" if reason in REFUSALS else "is down"


def in_words(reason: str) -> str:
    if re.fullmatch(r"http_[0-9]{1,3}", reason):
        status = int(reason.removeprefix("http_"))
        return f"answered {status} {HTTPStatus(status).phrase if status in list(HTTPStatus) else ''}".strip()
    if reason not in REASONS and reason.startswith("robots_"):
        return f"its robots.txt could not be read: {in_words(reason.removeprefix('robots_'))}"
    return REASONS.get(reason, reason.replace("_", " "))
