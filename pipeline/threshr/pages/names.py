"""Read the names of authors from the text that follows "By", or from an element that is marked as theirs."""

import re

from threshr.documents.written_dates import is_month
from threshr.records import words

MAX_WORDS = 6  # of one name

_END = re.compile(r"\s*[|·•/(<\n]| [-–—] |(?<!\S)\d")


def names_in(text: str, *, is_marked: bool) -> str:
    """The names that open the text. Where no markup says that they are names, they must be written like them."""
    labels = words.pattern("published", "by", "author", language="en")
    while label := labels.match(text) or words.pattern("author").match(text):
        text = text[label.end() :].lstrip(" :：")
    ends = [_END.search(text), words.pattern("published", "modified").search(text)]
    ends += [found for found in words.pattern("after_name").finditer(text) if found[0].islower()]
    said, rest = text[: (end := min((found.start() for found in ends if found), default=len(text)))].split(), text[end:]
    if said and rest[:1].isdigit() and is_month(said[-1]):
        said.pop()
    text = " ".join(said).removesuffix(" Last").strip(" -–—.,")
    if text.count(" ") == 1 and ", " in text and is_marked and text.istitle():
        return text  # "Lee, Ann"
    listed = re.split(rf",? (?:{words.pattern('and').pattern}) ", text)
    # After a comma may come a second author or the first one's post. Only an "and" shows that it is a list.
    names = [name for some in listed for name in some.split(", ")] if len(listed) > 1 else text.split(",")[:1]
    if all(_is_name(name, is_marked) for name in names) and " ," not in text:
        return text if len(listed) > 1 else names[0]
    return first if _is_name(first := text.partition(",")[0].strip(), is_marked) else ""


def _is_name(text: str, is_marked: bool) -> bool:
    said = text.split()
    if len(text) < 2 or len(said) > MAX_WORDS or words.pattern("no_name").search(text) or set(text) & set(":?!@"):
        return False
    lower = words.listed("particles") | words.listed("and")
    return all(not word[0].islower() or word in lower for word in said) or (is_marked and len(said) == 1)
