"""Word why one URL gave no page, and what to do about it."""

from threshr.errors import ThreshrError
from threshr.output.wording import shortened
from threshr.records.reasons import in_words

_MAX_URL_CHARS = 200
_CHECK = "check the address in a browser."
_LATER = "try again later."
_CREDENTIALS = "give the host's credentials in a crawl's threshr.toml (docs/private-sites.md), and name it with --dir."
_KEEP = "If that is the page that you want, add --set scope.keep=."
# Where a crawl's wording names a view or a command that needs a crawl.
_CAUSES = {
    "private_address": "at a private address, and not on the host that you named",
    "redirect_loop": "redirects in a loop",
    "harmful_link": "its address looks like a command, such as to log out or to delete",
    "needs_browser": "empty without JavaScript, and there is no browser to run it",
    "needs_javascript": "empty without JavaScript",
    "render_incomplete": "a script or data that it needs could not be fetched, or it crashed",
    "needs_libreoffice": "an old Office file",
    "needs_ocr": "a scan",
    "tika_unavailable": "the Tika server did not answer",
    "converter_unavailable": "its converter's library cannot be loaded",
    "unreadable": "could not be read",
    "sitemap": "a sitemap, which has no text",
    "feed": "a feed, which has no text of its own",
}
_FIXES = {
    "robots_disallowed": "open it in a browser. If the site is yours, add --set 'hosts.\"{host}\".ignore=robots.txt'",
    "crawl_delay_too_long": "to wait that long, add --set fetch.max_crawl_delay=SECONDS",
    "private_address": "if you trust it, give that address itself, or add --set fetch.allow_private=true",
    "harmful_link": "if it changes nothing, give that address itself.",
    "out_of_scope": "give that address itself.",
    "too_large": "raise the limit with --set fetch.max_bytes=BYTES, or see docs/limits.md.",
    "timeout": "try again, or add --set fetch.timeout=SECONDS",
    "deadline": "try again, or add --set fetch.deadline=SECONDS",
    "render_timeout": "try again, or add --set render.deadline=SECONDS",
    "too_slow": "add --set parse.convert_seconds=SECONDS",
    "tls_failure": "if it has no HTTPS, write http://. For an authority of its own, add --set fetch.ca_bundle=FILE",
    "proxy_failure": "check fetch.proxy, or HTTPS_PROXY and its kin.",
    "needs_browser": "install Chromium, or run `playwright install --with-deps chromium`.",
    "needs_javascript": "see whether it shows anything in a browser, and that render.mode is not `never`.",
    "needs_libreoffice": "install LibreOffice.",
    "needs_ocr": "install that, and try again.",
    "tika_unavailable": "start it, or correct parse.tika_url.",
    "converter_unavailable": "reinstall threshr.",
    "unsupported_type": "give a page or a document (docs/documents.md), or name a Tika server in parse.tika_url.",
    "bot_challenge": f"open it in a browser: threshr does not pass such checks. {_KEEP}",
    "maintenance_page": f"{_LATER} {_KEEP}",
    "soft_404": f"{_CHECK} {_KEEP}",
    "login_required": f"{_CREDENTIALS} {_KEEP}",
    "http_401": _CREDENTIALS,
    "http_403": f"the site may turn programs away. If it wants a log-in, {_CREDENTIALS}",
    **dict.fromkeys(("sitemap", "feed"), "`threshr map URL` lists its URLs."),
    **dict.fromkeys(("not_text", "empty"), "give the address of a page or a document."),
    **dict.fromkeys(("scanned", "garbled"), "see whether it is legible in a PDF viewer."),
    **dict.fromkeys(("damaged", "encrypted", "damaged_or_encrypted"), "see whether it opens in its own program."),
    **dict.fromkeys(("login_refused", "login_expired", "login_form_unusable", "session_lost"), _CREDENTIALS),
    **dict.fromkeys(("retry_after", "cut_off", "http_429", "http_500", "http_502", "http_503", "http_504"), _LATER),
}


def cause_of(reason: str, detail: str | None = None) -> str:
    return (_CAUSES.get(reason) or in_words(reason)) + (f" ({detail})" if detail else "")


def failure(typed: str, reached: str, reason: str, detail: str | None = None) -> ThreshrError:
    """`reached` is where the redirects from `typed` ended."""
    where = shortened(typed, _MAX_URL_CHARS)
    if reached != typed:
        where += f" leads to {shortened(reached, _MAX_URL_CHARS)}"
    is_unreadable_robots = reason.startswith("robots_") and reason not in _FIXES
    usual = f"{_LATER} Nothing is fetched while robots.txt fails." if is_unreadable_robots else _CHECK
    fix = _FIXES.get(reason, usual).format(host=reached.split("/", 3)[2])
    return ThreshrError(f"{cause_of(reason, detail)}.", fix, where)
