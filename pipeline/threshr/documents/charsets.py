"""Decode a body as the HTML standard does: byte order mark, header, <meta> declaration, then detection."""

import codecs
import re
import threading

import webencodings

PRESCAN_BYTES = 65_536  # browsers look at 1,024, then start again if they meet a later <meta>
CONTEXT_BYTES = 200  # of ASCII on each side of other bytes, that detection sees
DEFAULT_WEIGHT = 1.05  # the web's default wins a near tie, as between £95 and Ł95

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}
_CHARSET = re.compile(r"""charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;"'][^\s;]*))""", re.I)
_XML_DECLARATION = re.compile(r"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
_ATTRIBUTE = r"""([^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|([^\s>]*+)))?+"""
_ATTRIBUTES = re.compile(_ATTRIBUTE)
_MARKUP = re.compile(
    rf"<!(?=--).*?(?:-->|\Z)|<(?P<tag>/?[a-z][^\s/>]*+)(?P<attributes>(?:[\s/]++|{_ATTRIBUTE})*+)(?P<end>>?)|<[!/?][^>]*+",
    re.I | re.S,
)
# The web's encodings are supersets of Python's codecs of the same name.
_SUPERSETS = {"gbk": "gb18030", "big5": "big5hkscs", "shift_jis": "cp932", "euc-kr": "cp949"}
# What may be detected: chardet's names, and the web's. Rarer charsets would win more short texts than they have.
_DETECTED = {
    **{f"cp125{digit}": f"windows-125{digit}" for digit in "012345678"},
    **{codec: name for name, codec in _SUPERSETS.items()},
    **{name: name for name in ("utf-8", "koi8-r", "koi8-u")},
    **{f"iso8859-{part}": f"iso-8859-{part}" for part in "257"},
    **{"ascii": "windows-1252", "cp874": "windows-874", "euc_jis_2004": "euc-jp", "iso2022_jp_2": "iso-2022-jp"},
}
_MAY_DECLARE = re.compile(r"<meta[^<]{0,2000}?charset", re.I)
_LONG_ASCII = re.compile(rb"(?<![\0-\x7f])[\0-\x7f]{%d,}" % (2 * CONTEXT_BYTES))
_detecting = threading.Lock()  # or each of a fetch's threads would load chardet's models for itself


def decode(body: bytes, content_type: str, *, markup: bool) -> tuple[str, str]:
    """Return the text and the name of its charset. With `markup`, the body may declare its own."""
    charset = bom_charset(body) or _named_in(content_type) or (markup and _declared(body)) or _detected(body)
    return codec_of(charset).decode(body, "replace")[0].removeprefix("\ufeff"), charset


def codec_of(charset: str) -> codecs.CodecInfo:
    return codecs.lookup(_SUPERSETS[charset]) if charset in _SUPERSETS else webencodings.lookup(charset).codec_info


def bom_charset(body: bytes) -> str:
    return next((name for mark, name in _BOMS.items() if body.startswith(mark)), "")


def _known(label: str) -> str:
    encoding = webencodings.lookup(label) if label.isascii() else None
    return encoding.name if encoding and encoding.name != "replacement" else ""


def _named_in(content_type: str) -> str:
    found = _CHARSET.search(content_type)
    return _known(found[1] or found[2] or found[3] or "") if found else ""


def _declared(body: bytes) -> str:
    head = body[:PRESCAN_BYTES].decode("latin-1")
    charset = _prescan(head)
    if not charset and (declaration := _XML_DECLARATION.match(head)):
        charset = _known(declaration[1])
    if charset.startswith("utf-16"):  # it could not have been read as ASCII if that were true
        return "utf-8"
    return "windows-1252" if charset == "x-user-defined" else charset


def _prescan(head: str) -> str:
    if not _MAY_DECLARE.search(head):
        return ""
    for markup in _MARKUP.finditer(head):
        if not markup["end"] or markup["tag"].lower() != "meta":
            continue
        pairs = reversed(_ATTRIBUTES.findall(markup["attributes"]))  # the first of a name counts
        attributes = {name.lower(): "".join(values) for name, *values in pairs}
        charset = _known(attributes.get("charset", ""))
        if "charset" not in attributes and attributes.get("http-equiv", "").lower() == "content-type":
            charset = _named_in(attributes.get("content", ""))
        if charset:
            return charset
    return ""


def _detected(body: bytes) -> str:
    if body and body.isascii() and b"\x1b" not in body:  # as most style sheets are. An escape may open ISO-2022-JP
        return _DETECTED["ascii"]
    import chardet

    # A page is put together from parts, and chardet rules UTF-8 out for one pasted byte.
    text = body.decode(errors="replace")
    if 0 < text.count("\ufffd") * 5 <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    # chardet weighs only the start of what it is given, which in a page may be all script.
    if not body.isascii():
        body = _LONG_ASCII.sub(lambda run: run[0][:CONTEXT_BYTES] + run[0][-CONTEXT_BYTES:], body)
    with _detecting:
        found = chardet.detect_all(
            body, ignore_threshold=True, max_bytes=len(body) + 1, include_encodings=_DETECTED, compat_names=False
        )
    best = max(found, key=lambda one: one["confidence"] * (DEFAULT_WEIGHT if one["encoding"] == "cp1252" else 1))
    return _DETECTED[best["encoding"] or "cp1252"]
