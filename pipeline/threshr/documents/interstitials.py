"""Detect pages that are served with status 200 in place of content: bot challenges, maintenance notices, log-in forms.

Each needs a short page and two independent signs, since a false alarm loses a real page.
"""

import re
from functools import cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from threshr.documents import interstitial_phrases as phrases
from threshr.documents.headlines import plain_headline, title_parts
from threshr.records.documents import Document
from threshr.records.fetching import origin_of

# Characters outside links.
MAX_PAGE_CHARS = 1500
MAX_NOTICE_CHARS = 600  # where words are the only evidence
MAX_BESIDE_LOGIN_CHARS = 400
MAX_BLANK_CHARS = 40
MAX_LOGIN_FIELDS = 2  # besides the password
_TYPED_FIELDS = 'textarea, input:not([type]), input[type="text" i], input[type="email" i], input[type="tel" i]'
_CHROME_TAGS = ("form", "nav", "header", "footer", "aside", "select")


def interstitial_problem(document: Document, tree: LexborHTMLParser) -> str:
    """Return `bot_challenge`, `maintenance_page`, `login_required`, or "" for content."""
    size = 0
    for block in document.blocks:
        if (size := size + len(block.text) - block.link_size) > MAX_PAGE_CHARS:
            return ""
    page = _ShortPage(document, tree, size)
    if page.is_challenge():
        return "bot_challenge"
    if page.is_maintenance():
        return "maintenance_page"
    return "login_required" if page.is_login() else ""


@cache
def _pattern(alternatives: tuple[str, ...]) -> re.Pattern[str]:
    """Compile on first use, to keep the import quick."""
    return re.compile("|".join(alternatives))


class _ShortPage:
    def __init__(self, document: Document, tree: LexborHTMLParser, size: int) -> None:
        self._document, self._tree, self._size = document, tree, size
        prose = [block for block in document.blocks if block.link_size * 2 < len(block.text)]
        headings = sorted((block for block in prose if block.level), key=lambda block: block.level)
        self._heading = headings[0] if headings else None
        self._lines = [" ".join(block.text.lower().replace("’", "'").split()) for block in prose]
        title = title_parts(document.title)
        self._titles = [title[0], title[-1]]
        self._first_line = plain_headline((headings or prose)[0].text) if prose else ""

    def _headline(self, alternatives: tuple[str, ...], headlines: list[str] | None = None) -> str:
        """Return the first headline that consists of one of the phrases."""
        headlines = [self._first_line, *self._titles] if headlines is None else headlines
        return next((line for line in headlines if _pattern(alternatives).fullmatch(line.strip(" .…!?¡¿。！"))), "")

    def _says(self, alternatives: tuple[str, ...], apart_from: str = "") -> bool:
        return any(_pattern(alternatives).search(line) for line in self._lines if line != apart_from)

    def is_challenge(self) -> bool:
        document = self._document
        headline = self._headline(phrases.CHALLENGE_HEADLINES)
        asks = self._says(phrases.CHALLENGE_REQUESTS, apart_from=headline)
        is_blank = self._size <= MAX_BLANK_CHARS and not document.title and len(document.links) <= 1
        if not (headline or asks or is_blank):
            return False
        # Addresses and names in the markup, so that an article which quotes them in its text does not count.
        wiring = " ".join(
            f"{node.attributes} {node.text() if node.tag == 'script' else ''}"
            for node in self._tree.css("script, iframe, form, img, div[id], div[class]")
        ).lower()
        if any(marker in wiring for marker in phrases.CHALLENGE_MARKERS):
            return True
        fields = len(self._tree.css(_TYPED_FIELDS))
        if fields > 1 or self._tree.css_first("textarea, article"):
            return False  # a contact form with a captcha, or a post about one
        has_widget = any(marker in wiring for marker in phrases.CAPTCHA_WIDGETS)
        if headline and asks:
            is_active = document.has_scripts or self._tree.css_first("form") is not None
            return has_widget or (is_active and self._size <= MAX_NOTICE_CHARS)
        return has_widget and bool(headline) and not fields and self._size <= MAX_NOTICE_CHARS

    def is_maintenance(self) -> bool:
        if self._size > MAX_NOTICE_CHARS:
            return False
        # "The pool is closed for maintenance" is content. Only the site's own absence, now, is not.
        if not self._headline(phrases.MAINTENANCE_HEADLINES):
            opens_with_notice = _pattern(phrases.SITE_IS_DOWN).match(self._first_line)
            if self._heading or not opens_with_notice:
                return False
        if self._tree.css_first("article time"):  # a dated post about an outage
            return False
        return self._says(phrases.SITE_IS_DOWN) or (
            self._says(phrases.BACK_SOON) and self._says(phrases.MAINTENANCE_WORDS) and not self._links_onward()
        )

    def _links_onward(self) -> bool:
        """Whether it links to other pages of its site, as a notice that replaces all of them does not."""
        home = origin_of(self._document.url) + "/"
        return any(link.url.startswith(home) and link.url != home for link in self._document.links)

    def is_login(self) -> bool:
        passwords = self._tree.css('input[type="password" i]')
        if not any(is_login_field(field) for field in passwords):
            return False
        beside = self._chars_beside_forms()
        # A log-in box has a heading too, so a heading counts only if the page has little else to say.
        is_main_heading = self._heading is not None and self._heading.level == 1
        headlines = [*self._titles, *([self._first_line] if is_main_heading or beside <= MAX_BLANK_CHARS else [])]
        return beside <= MAX_BESIDE_LOGIN_CHARS and bool(self._headline(phrases.LOGIN_HEADLINES, headlines))

    def _chars_beside_forms(self) -> int:
        boxes, is_chrome = self._document.boxes, list[bool]()
        for box in boxes:
            is_chrome.append(box.tag in _CHROME_TAGS or (0 <= box.parent < len(is_chrome) and is_chrome[box.parent]))
        inside = sum(
            len(b.text) - b.link_size for b in self._document.blocks if b.box < len(boxes) and is_chrome[b.box]
        )
        # Some frameworks wrap the whole page in one form, so only so much is taken for labels and menus.
        return self._size - min(inside, MAX_BESIDE_LOGIN_CHARS)


def is_login_field(password: LexborNode) -> bool:
    """Whether the field's form signs in. One that registers asks for more, or for the password twice."""
    form = password
    while form.tag not in ("form", "body") and form.parent is not None:
        form = form.parent
    return len(form.css('input[type="password" i]')) == 1 and len(form.css(_TYPED_FIELDS)) <= MAX_LOGIN_FIELDS
