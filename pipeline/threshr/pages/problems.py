"""Why a parsed document is no searchable page."""

from threshr import noise
from threshr.documents.soft_404 import is_soft_404
from threshr.pages.rules import UrlRules, rules_for
from threshr.records.documents import Document
from threshr.rendering.notices import is_placeholder
from threshr.settings import Settings
from threshr.urls.normalise import host_of

# What a site may send with status 200 in place of a page. Update counts these as failed fetches.
INTERSTITIALS = frozenset({"bot_challenge", "maintenance_page", "login_required"})
_SHORT_PAGE_WORDS = 30


def overruled(document: Document, settings: Settings) -> Document:
    """Take back the robots directives that the host's owner has chosen to ignore, and a kept page's guess."""
    if document.problem in INTERSTITIALS and rules_for(document.url, settings).keep:
        document.problem = ""
    ignored = settings.for_host(host_of(document.url)).ignore
    if "noindex" in ignored:
        document.noindex = False
        document.fields.pop("unavailable_after", None)
    if "nofollow" in ignored:
        document.nofollow = False
    return document


def problem_of(document: Document, cleaned: noise.Cleaned, title: str, rules: UrlRules) -> str | None:
    if document.problem:
        return document.problem
    if document.kind != "page":
        return document.kind
    if document.noindex:
        return "noindex"
    words = cleaned.text.split(maxsplit=_SHORT_PAGE_WORDS)
    if len(words) < _SHORT_PAGE_WORDS and len(cleaned.text) < 300 and not (rules.keep and words):
        if any(link.kind == "refresh" and link.url != document.url for link in document.links):
            return "meta_refresh"
        if document.has_scripts and is_placeholder(cleaned.text):
            return "needs_javascript"
    if not words:
        return "empty"
    if rules.keep or rules.kind == "content" or document.type != "html":
        return None
    return "soft_404" if is_soft_404(title, cleaned.headings, cleaned.text) else None
