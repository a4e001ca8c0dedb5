"""Detect the language of a text: py3langid's probabilities, weighted by what the page declares and its host speaks."""

import re
import threading
from collections import defaultdict
from contextlib import suppress
from functools import cache, lru_cache
from itertools import takewhile
from tempfile import gettempdir
from typing import Any

import regex

from threshr.errors import ThreshrError, UsageError, suggest

_SAMPLE_PARTS, _PART_CHARS = 6, 150  # spread over the page, so that one listing of code does not decide
_MIN_BYTES = 12  # of words; a shorter text tells nothing
_DECLARED_ODDS, _HOST_ODDS = 50, 5  # how many times likelier each makes its language
_MIN_SHARE = 0.4  # of the weighted probabilities, below which the text does not tell
_NEGLIGIBLE = 1e-9
_NO_ANSWER = ("zxx", "pcm")  # no language, and Nigerian Pidgin, which the model gives to lists of English words
_WORD = regex.compile(r"[\p{L}\p{M}'’]+")
_CHARSET_LANGUAGES = {
    **dict.fromkeys(["shift_jis", "cp932", "euc-jp", "iso-2022-jp"], "ja"),
    **dict.fromkeys(["gbk", "gb18030", "big5"], "zh"),
    **dict.fromkeys(["iso-8859-7", "windows-1253"], "el"),
    **dict.fromkeys(["iso-8859-8", "windows-1255"], "he"),
    **{"euc-kr": "ko", "koi8-r": "ru", "koi8-u": "uk", "windows-874": "th", "windows-1254": "tr", "windows-1258": "vi"},
}
# The model names some varieties, and sites some old codes, where people ask for the language.
_USUAL_CODES = {
    **{"wuu": "zh", "yue": "zh", "arz": "ar", "ary": "ar", "ckb": "ku", "gug": "gn", "fuv": "ff"},
    **{"kik": "ki", "iw": "he", "jw": "jv", "nb": "no"},
}
# Codes that the model lacks. They are known only by a page's declaration, or by its host.
_OTHER_CODES = frozenset(
    """aa ab ak ast av ay azb bar bh bi bo bpy bxr cbk ce ceb chr co crs cv diq dsb dty dv eml fj frr gsw gv haw hif hmn
    hsb ia ie ik ilo io iu jbo kha kl krc ks kv kw lez li lif lmo lrc mai mfe mhr mi min mrj mwl myv mzn na nah nap nds
    new nr ny os pam pfl pms pnb rm rn rue sah sc scn sco sd sg sh sm ss su syr ti tlh tn to ts tyv ve vep vls war wo
    xal xmf yi za zzp""".split()  # noqa: SIM905
)
# The model takes such a language for some other, and may be sure of it. Only these guesses speak against it, since
# they are what a site in a small language has its other pages in.
_WIDESPREAD = ("de", "en", "es", "fr", "ru", "zh")
_loading = threading.Lock()


def language_of(text: str, declared: str = "", charset: str = "", host_language: str = "") -> str:
    """An ISO 639-1 code where there is one, or "" if the text does not tell and nothing hints at one.

    `host_language` is that of most of the host's pages. A charset that only one language uses stands for a declaration.
    """
    declared = re.split("[-_, ]", declared.strip().lower())[0]
    declared = _usual(declared) if re.fullmatch("[a-z]{2,3}", declared) else _CHARSET_LANGUAGES.get(charset.lower(), "")
    sample = _sample(text)
    if len(sample.encode()) < _MIN_BYTES:
        return declared or host_language
    weights = defaultdict(float, _probabilities(sample))
    unexplained = sum(weight for code, weight in weights.items() if code not in _WIDESPREAD)
    weights |= dict.fromkeys(_OTHER_CODES.intersection([declared, host_language]), unexplained)
    weights[declared] *= _DECLARED_ODDS
    weights[host_language] *= _HOST_ODDS
    best = max(weights, key=weights.__getitem__)
    return best if weights[best] > _MIN_SHARE * sum(weights.values()) else declared or host_language


def check_language(code: str, where: str) -> None:
    """Refuse a code that `language_of` does not give."""
    known, typed = {*map(_usual, language_model().labels), *_OTHER_CODES} - {*_NO_ANSWER}, code.lower()
    if typed not in known:
        from babel import Locale

        codes = {name.lower(): own for own, name in Locale("en").languages.items()}
        intended = _usual(re.split("[-_]", codes.get(typed, typed))[0])
        fix = f'write "{intended}".' if intended in known else suggest(typed, known, "Codes")
        raise UsageError(f'focus.language: "{code}" is not the code of a language that can be detected.', fix, where)


@lru_cache(maxsize=2048)  # most pages that are parsed again keep their text
def _probabilities(sample: str) -> dict[str, float]:
    found: dict[str, float] = defaultdict(float)
    for label, probability in takewhile(lambda ranked: ranked[1] > _NEGLIGIBLE, language_model().rank(sample)):
        found[_usual(label)] += 0 if label in _NO_ANSWER else probability
    return found


def _sample(text: str) -> str:
    """The lower-case words of a few parts of the text."""
    if len(text) > _SAMPLE_PARTS * _PART_CHARS:
        step = (len(text) - _PART_CHARS) // (_SAMPLE_PARTS - 1)
        text = " ".join(text[part * step : part * step + _PART_CHARS] for part in range(_SAMPLE_PARTS))
    return " ".join(_WORD.findall(text.lower()))


def _usual(code: str) -> str:
    return _USUAL_CODES.get(code, code)


def load_model_meanwhile() -> None:
    """Unpacking it takes half a second, most of which another core can spend."""

    def load() -> None:
        with suppress(ThreshrError):  # the first page that needs it tries again, and reports it
            language_model()

    threading.Thread(target=load).start()


def language_model() -> Any:
    with _loading:
        return _model()


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    try:
        return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    except OSError as error:  # it is unpacked into a temporary file, and its failure is no page's fault
        cause = f"the language model could not be unpacked ({error.strerror}): the disk is full, or cannot be written."
        raise ThreshrError(
            cause, "free 100 MB there or set TMPDIR, and run the command again.", gettempdir()
        ) from error
