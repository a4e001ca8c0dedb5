"""The stemmer of each language: Snowball's, or else a dictionary of lemmas, or else a word's first letters."""

import re
from collections.abc import Callable
from functools import partial

import regex
from Stemmer import Stemmer as Snowball
from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from threshr.search.letters import with_dotless_i

Stemmer = Callable[[str], str]

# Both engines have these, so OpenSearch can stem an application's query itself. Later Snowball versions differ.
ENGINE_STEMMERS = {
    "ar": "arabic", "da": "danish", "de": "german", "el": "greek", "en": "english", "es": "spanish",
    "fi": "finnish", "fr": "french", "hu": "hungarian", "it": "italian", "nl": "dutch", "no": "norwegian",
    "pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish", "ta": "tamil", "tr": "turkish",
}  # fmt: skip
_NEWER_STEMMERS = {
    "ca": "catalan", "cs": "czech", "eo": "esperanto", "et": "estonian", "eu": "basque", "fa": "persian",
    "ga": "irish", "hi": "hindi", "hy": "armenian", "id": "indonesian", "lt": "lithuanian", "ne": "nepali",
    "pl": "polish", "sr": "serbian", "yi": "yiddish",
}  # fmt: skip
_WITH_LEMMAS = {"bg", "cy", "gd", "gl", "he", "is", "ka", "lb", "lv", "mk", "se", "sk", "sl", "sq", "tl", "uk"}
# These add endings, and have neither. Five letters do about as well as a stemmer (McNamee and others, 2009).
_TRUNCATED = {
    "af", "as", "az", "be", "bn", "fo", "gu", "kk", "kn", "ky", "ml", "mn", "mr", "or", "pa", "ps", "sa", "si", "te",
    "tg", "tt", "ur", "uz",
}  # fmt: skip
_STEM_LETTERS = 5
_STEMMED_AS = {"nb": "no", "nn": "no", "bs": "sr", "hr": "sr", "ms": "id"}
_LANGUAGES = {*ENGINE_STEMMERS, *_NEWER_STEMMERS, *_WITH_LEMMAS, *_TRUNCATED}
_NOT_IN_LATIN_LETTERS = {"bg", "fa", "he", "hi", "hy", "ka", "mk", "ne", "uk", "yi", *_TRUNCATED} - {
    "af", "az", "fo", "uz",
}  # fmt: skip
_LAST_VOWEL_SIGNS = regex.compile(r"(?<=..)\p{M}+$")
# "And", "that" or "when", a preposition, and "the" are written as the first letters of the next word.
_HEBREW_PARTICLES = re.compile("ו?(?:כ?ש)?[בכלמ]?ה?")
_MAYBE_HEBREW_PARTICLES = re.compile("^[ושבכלמה]+(?=...)")


def stemming_language(language: str) -> str:
    """The language to stem in. The fallback is English, whose stemmer leaves other scripts alone."""
    language = _STEMMED_AS.get(language, language)
    return language if language in _LANGUAGES else "en"


def may_take_an_ending(token: str, language: str) -> bool:
    """Whether the word is too short for its other forms to have its stem, so that their stems only start with it."""
    return language in _TRUNCATED and 1 < len(token) < _STEM_LETTERS and not _is_english(token, language)


def stemmer_of(language: str) -> Stemmer:
    """A function from a lower-case token to its stem, for a stemming language. It may be shared between threads."""
    if language in ENGINE_STEMMERS:
        analyser = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer(ENGINE_STEMMERS[language])).build()
        spelt = with_dotless_i if language == "tr" else str
        return lambda token: analyser.analyze(spelt(token))[0]
    own: Stemmer = _first_letters
    if language in _NEWER_STEMMERS:
        own = partial(_snowball_stem, _NEWER_STEMMERS[language])
    elif language in _WITH_LEMMAS:
        own = _hebrew_lemma if language == "he" else partial(_lemma, language)
    english = stemmer_of("en")
    return lambda token: english(token) if _is_english(token, language) else own(token)


def _is_english(token: str, language: str) -> bool:
    """Amid another script, a word in Latin letters most often is. The English stemmer also leaves a number whole."""
    return token.isascii() and (language in _NOT_IN_LATIN_LETTERS or not token.isalpha())


def _snowball_stem(algorithm: str, token: str) -> str:
    return str(Snowball(algorithm, 0).stemWord(token))  # a new one each time, since threads must not share one


def _lemma(language: str, token: str) -> str:
    from simplemma import lemmatize  # late, since most crawls never need it

    lemma: str = lemmatize(token, language, low_memory=True).lower()
    return lemma if len(lemma.split()) == 1 else token


def _hebrew_lemma(token: str) -> str:
    """A particle looks like a word's first letter, so the dictionary says where the word starts."""
    from simplemma import is_known

    rests = [token[at:] for at in range(len(token) - 1) if _HEBREW_PARTICLES.fullmatch(token, 0, at)]
    known = [rest for rest in rests if is_known(rest, "he", low_memory=True)]
    if not known:  # such as a name, which then loses the same letters whatever stands before it
        return _MAYBE_HEBREW_PARTICLES.sub("", token)
    lemma = next((word for word in known if _lemma("he", word) == word), None) or _lemma("he", known[0])
    # "The garden" is spelt as "he protected", and nouns are what people search for.
    has_article = len(lemma) > 2 and lemma.startswith("ה") and is_known(lemma[1:], "he", low_memory=True)
    return _lemma("he", lemma[1:]) if has_article else lemma


def _first_letters(token: str) -> str:
    return token if token.isdigit() else _LAST_VOWEL_SIGNS.sub("", token[:_STEM_LETTERS])
