"""Read the words in a picture of a page with Tesseract, in the language that the page turns out to be in."""

import io
import os
import re
import subprocess
import time
from collections.abc import Iterator
from functools import cache
from statistics import median
from typing import Any, NamedTuple

from lxml import etree

from threshr.documents.converters.pdf.words import BREAKING_HYPHEN, Font, Word, upright

PROGRAM = "tesseract"
MIN_CONFIDENCE = 70  # Tesseract's own, of 100. A paragraph below it has few words that are right
MIN_TURN_CONFIDENCE = 2
MIN_LANGUAGE_CHARS = 150  # a shorter text does not tell its language
MIN_LANGUAGE_PROBABILITY = 0.9
# By Tesseract's name for a script: each language's ISO 639-1 code and the name of its data. The first is tried first.
_SCRIPTS = {
    "Latin": """en:eng de:deu fr:fra es:spa pt:por it:ita nl:nld pl:pol cs:ces sk:slk sl:slv hr:hrv hu:hun ro:ron tr:tur
        sv:swe da:dan no:nor fi:fin is:isl et:est lv:lav lt:lit ca:cat gl:glg sq:sqi az:aze mt:mlt ga:gle vi:vie""",
    "Cyrillic": "ru:rus uk:ukr bg:bul sr:srp mk:mkd be:bel kk:kaz mn:mon",
    "Arabic": "ar:ara fa:fas ur:urd",
    "Devanagari": "hi:hin mr:mar ne:nep",
    "Han": "zh:chi_sim zh:chi_tra",
    **dict.fromkeys(["Japanese", "Hiragana", "Katakana"], "ja:jpn"),
    **dict.fromkeys(["Korean", "Hangul"], "ko:kor"),
    **{"Greek": "el:ell", "Hebrew": "he:heb", "Thai": "th:tha", "Bengali": "bn:ben", "Tamil": "ta:tam"},
    **{"Telugu": "te:tel", "Kannada": "kn:kan", "Malayalam": "ml:mal"},
}
_DATA = {script: [one.split(":") for one in languages.split()] for script, languages in _SCRIPTS.items()}
_PROPERTY = re.compile(r"(\w+) ([-\d. e]+)")
_BLANK = " \n\u200e\u200f"  # with the marks of direction that it adds
_BROKEN = re.compile(r"(?<=\w)-$")


class Reading(NamedTuple):
    words: list[Word]
    illegible: int  # words that were left out
    missing: str = ""  # the data of the page's language, if that is not installed


class Tesseract:
    """For one file, whose pages are mostly in one language. Past `deadline`, it raises `TimeoutExpired`."""

    def __init__(self, deadline: float) -> None:
        self._deadline = deadline
        self._installed = self._run("--list-langs").splitlines()[1:]
        self._language = self._first_installed("Latin") or min(set(self._installed) - {"osd"}, default="")
        self._has_read = False  # a page, in that language

    def read(self, picture: Any, scale: float) -> Reading:
        """`scale` is the picture's pixels to a point."""
        if not self._language:
            return Reading([], 0, "eng")
        language, script = self._language, ""
        reading = self._recognise(picture, scale, language) if self._has_read else None
        if reading is None or reading.illegible > len(reading.words) / 20:  # looking first costs a third more time
            degrees, script = self._orientation(picture)
            picture = picture.rotate(-degrees, expand=True)
            if script and language not in _names(script):
                language = self._first_installed(script) or language
            if reading is None or degrees or language != self._language:
                reading = self._recognise(picture, scale, language)
        if script and language not in _names(script) and reading.illegible > len(reading.words) / 4:
            # What looks legible in the wrong script is seldom right.
            return Reading([], reading.illegible + len(reading.words), _names(script)[0])
        wanted = _data_for(" ".join(word.text for word in reading.words))
        if wanted and language not in wanted:
            if better := next((name for name in wanted if name in self._installed), ""):
                language, reading = better, self._recognise(picture, scale, better)
            else:
                reading = reading._replace(missing=wanted[0])
        if len(reading.words) > reading.illegible:
            self._language, self._has_read = language, True
        return reading

    def _first_installed(self, script: str) -> str:
        return next((name for name in _names(script) if name in self._installed), "")

    def _orientation(self, picture: Any) -> tuple[int, str]:
        """How far to turn it clockwise, and its script."""
        try:
            found = dict(re.findall(r"(?m)^(.+): (.+)$", self._run("-", "-", "--psm", "0", picture=picture)))
        except subprocess.CalledProcessError:  # which is how it says that there are too few letters to tell
            return 0, ""
        is_sure = float(found.get("Orientation confidence", 0)) >= MIN_TURN_CONFIDENCE
        return int(found["Rotate"]) if is_sure else 0, found.get("Script", "") if found.get("Script") in _DATA else ""

    def _recognise(self, picture: Any, scale: float, language: str) -> Reading:
        if language not in _names("Latin") and "eng" in self._installed:  # for the names and addresses in any text
            language += "+eng"
        options = ("-l", language, "--dpi", str(max(round(72 * scale), 70)), "-c", "tessedit_create_hocr=1")
        hocr = self._run("-", "-", *options, picture=picture).encode()
        words, illegible = list[Word](), 0
        for paragraph in etree.fromstring(hocr, etree.XMLParser(recover=True, resolve_entities=False)).iter("{*}p"):
            found = [one for line in paragraph for one in _words(line, scale, picture.height)]
            if sum(len(word.text) * (confidence - MIN_CONFIDENCE) for word, confidence in found) >= 0:
                words += (word for word, _ in found)
            else:
                illegible += sum(sum(map(str.isalnum, word.text)) > 1 for word, _ in found)  # the rest are specks
        usual = median(word.size for word in words) if words else 1
        for word in words:  # a line's size is only an estimate, and lines of one paragraph must agree
            word.size = usual if 0.8 < word.size / usual < 1.25 else word.size
        return Reading(words, illegible)

    def _run(self, *arguments: str, picture: Any = None) -> str:
        given = io.BytesIO()
        if picture is not None:
            picture.save(given, "PPM")
        return subprocess.run(
            [PROGRAM, *arguments],
            input=given.getvalue(),
            capture_output=True,
            check=True,
            timeout=self._deadline - time.monotonic(),
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # the other workers have the other cores
        ).stdout.decode(errors="replace")


def _names(script: str) -> list[str]:
    return [name for _, name in _DATA[script]]


def _words(line: Any, scale: float, height: int) -> Iterator[tuple[Word, float]]:
    """Each word of one of hOCR's lines, with its confidence. All get one baseline, though the scan be askew."""
    about = _properties(line)
    turns = round(about.get("textangle", [0])[0] / 90) % 4

    def corners(box: list[float]) -> list[tuple[float, float]]:
        return [upright(box[at] / scale, (height - box[at + 1]) / scale, turns) for at in (0, 2)]

    slope, offset = about.get("baseline", [0, 0])
    rise = -(offset + slope * (about["bbox"][2] - about["bbox"][0]) / 2) / scale
    y, size = min(y for _, y in corners(about["bbox"])) + rise, max(about.get("x_size", [0])[0] / scale, 1)
    for element in line:
        if text := "".join(element.itertext()).strip(_BLANK):
            own = _properties(element)
            left, right = sorted(x for x, _ in corners(own["bbox"]))
            text = _BROKEN.sub(BREAKING_HYPHEN, text) if element.getnext() is None else text
            yield Word(text, left, right, y, size, Font(), turns, False), own["x_wconf"][0]


def _properties(element: Any) -> dict[str, list[float]]:
    return {name: [float(one) for one in values.split()] for name, values in _PROPERTY.findall(element.get("title"))}


def _data_for(text: str) -> list[str]:
    """The names of the data for a text's language. Read with another's, it loses its accents but stays known."""
    words = " ".join(re.findall(r"[^\W\d_]+", text.lower()))
    if len(words) < MIN_LANGUAGE_CHARS:
        return []
    code, probability = _identifier().classify(words)
    is_sure = probability >= MIN_LANGUAGE_PROBABILITY
    return [name for languages in _DATA.values() for own, name in languages if own == code and is_sure]


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
