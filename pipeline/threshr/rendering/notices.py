"""Recognise what a page says in place of its content. These words only suggest a trial, which then decides."""

import html
import re

import stringzilla

MAX_NOTICE_CHARS = 200
_MAX_PLACEHOLDER_CHARS = 50
_MAX_LABEL_CHARS = 50

_WAITING = (
    "loading|please wait|one moment|lädt|laden|chargement|cargando|carregando|caricamento|ładowanie|загрузка"
    "|読み込み中|加载中|載入中|로딩"
)
_PLACEHOLDER = re.compile(rf"\W*(?:(?:\w+\W+){{0,2}}(?:{_WAITING})(?:\W*\w+){{0,1}}(?:\W+\w+){{0,2}}\W*)?", re.I)
# Amid other text, a line may be about loading. A placeholder has no other word, or trails off.
_IN_PROGRESS = re.compile(rf"\W*(?:{_WAITING})\W*|(?:.*\W)?(?:ge)?(?:{_WAITING}).*(?:…|\.\.\.)", re.I)
_ASKS_TO_WAIT = re.compile(
    r"please wait|(?:one|just a|wait a) (?:moment|second)|hang (?:on|tight)|redirecting|is (?:being )?load(?:ing|ed)\b"
    r"|bitte warten|wird geladen|patiente[rz]|espere|aguarde|attendere"
    r"|even geduld|proszę czekać|подождите|お待ちください|请稍[候等]|請稍[候等]|기다려",
    re.I,
)
_ASKS_FOR_SCRIPTS = re.compile(
    r"[ei]nabl|disabl|requir|need|turn|switch|without|activ|aktiv|abilit|benötig|nécess|включ|有効|启用|啟用", re.I
)
# lists.js presses what this matches, so it is written for both languages.
MORE = (
    r"(?:load|show|view|see) (?:\d+ )?(?:more|older)(?: \S+)?|more (?:results|posts|items|articles|stories)"
    r"|(?:mehr|weitere)(?: \S+)? (?:laden|anzeigen)|(?:charger|voir|afficher) plus|(?:cargar|ver|mostrar) más"
    r"|(?:carregar|ver|mostrar) mais|(?:carica|mostra) altr[oi]|meer (?:laden|tonen)|(?:laad|toon) meer"
    r"|(?:pokaż|załaduj) więcej|(?:показать|загрузить) ещ[её]|もっと見る|さらに表示|加载更多|查看更多|더 ?보기"
)
_MORE = re.compile(rf"[\W\d]*(?:{MORE})[\W\d]*", re.I)
_MORE_STEMS = "more|older|mehr|weitere|plus|más|mais|altr|meer|więcej|ещ|もっと|さらに|更多|보기"
_STEMS = {
    spelling.encode().lower()
    for stem in f"{_WAITING}|{_MORE_STEMS}|javascript".split("|")
    for spelling in (stem, stem.capitalize())
}
_MAX_OCCURRENCES = 500  # of one stem


def is_placeholder(text: str) -> bool:
    """Whether the text is blank, or only says that the page is loading or needs JavaScript."""
    if len(text) > MAX_NOTICE_CHARS:
        return False
    return _asks_for_scripts(text) or (len(text) <= _MAX_PLACEHOLDER_CHARS and bool(_PLACEHOLDER.fullmatch(text)))


def says_loading(line: str) -> bool:
    """Whether a line amid other text stands for something that is yet to come."""
    return len(line) <= _MAX_PLACEHOLDER_CHARS and bool(_IN_PROGRESS.fullmatch(line))


def is_notice(line: str) -> bool:
    """Whether a line, of any length, opens by asking the reader to wait or to switch scripts on."""
    opening = line[:MAX_NOTICE_CHARS]
    return says_loading(line) or _asks_for_scripts(opening) or bool(_ASKS_TO_WAIT.search(opening))


def offers_more(label: str) -> bool:
    return len(label) <= _MAX_LABEL_CHARS and bool(_MORE.fullmatch(label))


def holds_such_words(markup: bytes) -> bool:
    """Whether a short text between two tags is a notice or offers more. It costs a tenth of a parse."""
    lowered = markup.lower()
    for stem in _STEMS:
        at = -1
        for _ in range(_MAX_OCCURRENCES):
            if (at := stringzilla.find(lowered, stem, at + 1)) < 0:
                break
            _, opens, before = lowered[max(at - MAX_NOTICE_CHARS, 0) : at].rpartition(b">")
            if opens and b"<" not in before:
                piece = before + lowered[at : at + MAX_NOTICE_CHARS].partition(b"<")[0]
                text = " ".join(html.unescape(piece.decode(errors="replace")).split())
                if says_loading(text) or offers_more(text) or _asks_for_scripts(text):
                    return True
    return False


def _asks_for_scripts(text: str) -> bool:
    return "javascript" in text.lower() and bool(_ASKS_FOR_SCRIPTS.search(text))
