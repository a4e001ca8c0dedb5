"""Links that change something when followed: they log out, delete, lock a page, vote, subscribe or fill a basket.

Such a link names its action as a command: as a whole path segment, a parameter, or its whole anchor. A page that is
about the same thing, as `/blog/how-to-log-out` or `/reference/delete.html` is, names it as a subject, and is fetched.
"""

import re
import unicodedata
from functools import lru_cache
from urllib.parse import parse_qsl, unquote

# Compared without case, accents and separators, so `log-out`, `LogOut` and `log_out` are one word.
_LOG_OUT = """logout logoff signout signoff userlogout dologout customerlogout abmelden ausloggen abmeldung deconnexion
    sedeconnecter deconnecter cerrarsesion desconectar desconectarse disconnetti disconnettersi terminarsessao uitloggen
    afmelden wyloguj wylogujsie loggaut loggut logud odhlasit odhlasitse kijelentkezes cikisyap kirjauduulos выйти вийти
    ログアウト 退出登录 登出 注销 로그아웃 تسجيلالخروج"""
_SHOPPING = """addtocart addtobasket addtobag addtowishlist addtocompare removefromcart removefrombasket emptycart
    clearcart removeitem indenwarenkorb ajouteraupanier anadiralcarrito agregaralcarrito aggiungialcarrello
    adicionaraocarrinho inwinkelwagen dodajdokoszyka вкорзину добавитьвкорзину カートに入れる カートに追加 加入购物车"""
# These are also ordinary words, and the names of functions in manuals, so they need a second sign.
_VERBS = """delete del remove destroy trash purge erase rollback revert undo restore lock unlock checkout protect ban
    block vote upvote downvote voteup votedown like unlike dislike rate flag report subscribe unsubscribe watch unwatch
    follow unfollow markread markasread markallread markpatrolled approve reject cancel deactivate disable buynow
    loschen loeschen entfernen abstimmen abonnieren abbestellen supprimer effacer voter sabonner desabonner sedesabonner
    eliminar borrar votar suscribirse darsedebaja elimina rimuovi vota iscriviti disiscriviti excluir apagar remover
    verwijderen usun удалить голосовать подписаться отписаться 削除 删除 投票 삭제"""
_EDIT = (
    "edit editar bearbeiten modifier modifica bewerken edytuj править редактировать 編集 编辑"  # some wikis lock on it
)
_ACTION_PARAMETERS = frozenset(
    ["action", "do", "op", "cmd", "command", "act", "a", "task", "mode", "func", "method", "sa"]
)
_TOKEN = re.compile(r"token|nonce|csrf|xsrf|sesskey|sectok|sesc|^auth$|^hash$|^sig$")
_LOG_IN = re.compile(r"(?:\b|_|user)(?:log|sign)[-_]?[io]n(?:\.\w+|/)?(?:[?&#]|$)", re.IGNORECASE)
_UNSAFE_METHOD = re.compile(r"data-(?:turbo-)?method=(?:post|put|patch|delete)\b|data-confirm=", re.IGNORECASE)
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|jsp|cgi|do|action|pl)$", re.IGNORECASE)
_ID = re.compile(r"\d+|[0-9a-f-]{16,}", re.IGNORECASE)
_ACCOUNT_FOLDERS = frozenset(
    """account accounts admin auth user users profile member members customer session sessions my myaccount login sso
    oauth identity dashboard settings cart basket wishlist""".split()  # noqa: SIM905
)
_MANUAL_FOLDERS = frozenset(["api", "doc", "docs", "documentation", "help", "manual", "reference", "wiki"])
_BASKETS = frozenset(["cart", "basket", "bag", "wishlist", "warenkorb", "panier", "carrito", "carrello"])
_BASKET_VERBS = frozenset(["add", "remove", "clear", "update"])
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_MAX_ANCHOR_CHARS = 40


@lru_cache(maxsize=4096)
def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return _NOT_ALPHANUMERIC.sub("", letters)  # which takes the accents too


def _words(listed: str) -> frozenset[str]:
    return frozenset(map(_folded, listed.split()))


_LOG_OUTS, _BUYS, _ACTIONS, _EDITS = map(_words, (_LOG_OUT, _SHOPPING, _VERBS, _EDIT))
_COMMANDS = _LOG_OUTS | _BUYS
_ANY = _COMMANDS | _ACTIONS


@lru_cache(maxsize=8192)  # a template's links are on every page
def is_harmful(url: str, anchor: str = "", hints: str = "") -> bool:
    """`hints` are the link's attributes, as `Link.hints` has them. With the URL alone, it judges that."""
    if hints and _UNSAFE_METHOD.search(hints):
        return True
    said = _folded(anchor) if len(anchor) <= _MAX_ANCHOR_CHARS else ""
    classes = (
        {_folded(word.rpartition("=")[2]).removesuffix("button").removesuffix("link") for word in hints.split()}
        if hints
        else ()
    )
    address, _, route = url.partition("#")
    if route and is_harmful(address):
        return True
    judged = f"http://app/{route.lstrip('!/')}" if route.startswith(("/", "!")) else address  # a route is a path too
    return _is_harmful(judged, said if said in _ANY else "", not _COMMANDS.isdisjoint(classes))


def is_login_link(href: str) -> bool:
    return _LOG_IN.search(href) is not None


def is_log_out(text: str) -> bool:
    """Whether a label, or a part of an address, is a word for logging out."""
    return len(text) <= _MAX_ANCHOR_CHARS and _folded(_SCRIPT.sub("", text)) in _LOG_OUTS


@lru_cache(maxsize=65_536)
def _is_harmful(url: str, anchor: str, is_styled_as_command: bool) -> bool:
    path, _, query = url.split("/", 3)[-1].partition("?")
    segments = [segment for segment in unquote(path).split("/") if segment]
    parameters = parse_qsl(query.replace(";", "&"), keep_blank_values=True) if query else []
    pairs = [(_folded(name), value) for name, value in parameters]
    has_token = any(_TOKEN.search(name) for name, _ in pairs)
    if _parameters_command(pairs, has_token) or _path_commands(segments, bool(pairs), has_token):
        return True
    # A file, or a path that spells out the same words among others, is a page about the command.
    last = segments[-1] if segments else ""
    is_document = not pairs and (("." in last and not _SCRIPT.search(last)) or (anchor and anchor in _folded(last)))
    if is_styled_as_command or anchor in _COMMANDS:
        return not is_document
    return bool(anchor) and has_token


def _parameters_command(pairs: list[tuple[str, str]], has_token: bool) -> bool:
    for name, value in pairs:
        asked = _folded(value) if len(value) <= _MAX_ANCHOR_CHARS else ""
        if name in _COMMANDS or (name in _ACTIONS and (has_token or value in ("", "1", "true")) and name != "report"):
            return True
        if name in ("delete", "remove", "vote", "upvote", "downvote", "unsubscribe") and _ID.fullmatch(value):
            return True
        if name in _ACTION_PARAMETERS and (
            asked in _EDITS or asked in _ANY - {"report", "watch"} or asked.endswith("logout")
        ):
            return True
        if name in _ACTION_PARAMETERS and (asked == "watch" or has_token) and name != "mode":
            return True
        if ":" in value and _folded(value.rpartition(":")[2]) in _LOG_OUTS:  # a wiki's special page
            return True
    return False


def _path_commands(segments: list[str], has_query: bool, has_token: bool) -> bool:
    names = [_folded(_SCRIPT.sub("", segment)) for segment in segments]
    for at, (segment, name) in enumerate(zip(segments, names, strict=True)):
        if ":" in segment and _folded(segment.rpartition(":")[2]) in _LOG_OUTS:
            return True
        if name not in _ANY and name not in _BASKET_VERBS:
            continue
        before, after = segments[:at], segments[at + 1 :]
        if not all(_ID.fullmatch(part) for part in after):
            continue
        is_script, in_account = bool(_SCRIPT.search(segment)), not _ACCOUNT_FOLDERS.isdisjoint(names[:at][-2:])
        # An id that follows a folder's name, and is neither a date nor a version.
        follows_id = (
            at >= 2 and _ID.fullmatch(re.split("[-_]", before[-1])[-1]) is not None and not before[-2].isdigit()
        )
        has_object = bool(after) or (follows_id and _MANUAL_FOLDERS.isdisjoint(names[:at]))
        if name in _COMMANDS and (at == 0 or is_script or in_account or has_query or has_object or len(names[0]) == 2):
            return True
        if (
            name in _ACTIONS
            and name not in ("watch", "report", "block")
            and (has_token or has_object or (in_account and at <= 3) or (is_script and has_query))
        ):
            return True
        if name in _BASKET_VERBS and at and names[at - 1] in _BASKETS:
            return True
    return False
