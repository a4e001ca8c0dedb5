"""The language of a text, by CLD2, with the declared language as a hint."""

import re

import pycld2

_SAMPLE_LETTERS = 3000
_ISO_CODES = {"iw": "he", "jw": "jv", "un": "", "xx": ""}
_NOT_INTERCHANGE = re.compile(
    "[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff\U0001fffe-\U0010ffff]"
)


def language_of(text: str, declared: str = "") -> str:
    """An ISO 639-1 code where there is one, or "" if the text is too short to tell and declares nothing."""
    declared = re.split("[-_, ]", declared.strip().lower())[0]
    declared = declared if re.fullmatch("[a-z]{2,3}", declared) else ""
    if len(text) > _SAMPLE_LETTERS:
        third, middle = _SAMPLE_LETTERS // 3, len(text) // 2
        text = " ".join([text[:third], text[middle : middle + third], text[-third:]])
    hints = {"hintLanguageHTTPHeaders": declared} if declared else {}
    try:
        reliable, _, guesses = pycld2.detect(_NOT_INTERCHANGE.sub(" ", text), isPlainText=True, **hints)
    except pycld2.error:
        return declared
    code = guesses[0][1].split("-")[0]
    return (_ISO_CODES.get(code, code) if reliable else "") or declared
