"""Read seeds: URLs, and files of one URL a line with Nutch's `key=value` metadata."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from pathlib import Path

from threshr.errors import UsageError
from threshr.records.delimited import MAX_TITLE_ROWS, PADDING, Layout, read_table
from threshr.records.prices import read_number
from threshr.settings.crawling import CENTURY
from threshr.textfiles import read_text
from threshr.urls.normalise import Normaliser, host_of

MAX_SCORE = 1e9
_FILE_SUFFIXES = (".txt", ".csv", ".tsv", ".list", ".lst", ".urls", ".seeds", ".xlsx")
_URL_HEADERS = frozenset(["url", "urls", "uri", "seed", "seeds", "link", "links"])
_HOST_HEADERS = frozenset(["address", "site", "website", "homepage", "page", "domain", "domains", "host", "hostname"])
_NUMBER_HEADING = re.compile(r'"?#"?[\t;,]"?(?:url|domain|link|website)"?(?:[\t;,]|$)', re.I)
# In a query, one URL may well be a parameter of another.
_SECOND_URL = re.compile(r"\shttps?://|^[^?]*[,;|]https?://|^[^?]*\?(?:(?!://).)*[,;|]https?://", re.I)
# The remains of a row whose delimiter is another: a URL may hold a comma, but not in these places.
_UNSPLIT = re.compile(r'\t|[,;|] *(?:"|nutch\.|$)|"[,;|]|^\w+://[^/?#]*[,;|]', re.I)
_BARE_HOST = re.compile(r"(?:localhost|[^\s/:@,;.]+(?:\.[^\s/:@,;.]+)+\.?|\[[0-9a-f:]+\])(?::\d+)?(?:[/?#].*)?", re.I)


@dataclass(slots=True)
class Seed:
    url: str
    score: float = 1.0
    interval: float | None = None
    interval_is_fixed: bool = False
    metadata: dict[str, str] = field(default_factory=dict)


def read_seeds(sources: Iterable[str | Path], normalise: Normaliser) -> list[Seed]:
    """Read the seeds. Each source is a URL, a seed file, or a folder of seed files. One bad seed fails the call."""
    seeds: dict[str, Seed] = {}
    for source in sources:
        if is_path(source):
            path = Path(source)
            files = sorted(f for f in path.iterdir() if f.is_file() and f.name[0] != ".") if path.is_dir() else [path]
            found: Iterable[Seed] = (seed for file in files for seed in _read_file(file, normalise))
        else:
            found = [_seed(str(source).split("\t"), normalise, "")]
        is_empty = True
        for seed in found:
            seeds.setdefault(seed.url, seed)
            is_empty = False
        if is_empty:
            raise UsageError("holds no seed.", "write one URL a line.", str(source))
    return list(seeds.values())


def typed_page(address: str, normalise: Normaliser) -> str:
    """A typed URL, or an added document's `doc:` address as it stands."""
    return address if address.startswith("doc:") else typed_url(address, normalise)


def typed_url(address: str, normalise: Normaliser, where: str = "") -> str:
    """Normalise an address that a person gave: `example.org` means `https://example.org`."""
    url = normalise(f"https://{address}" if _BARE_HOST.fullmatch(address) else address)
    # The URL standard allows these in a host, but there they are the remains of a list or a CSV row.
    if url is None or re.search('[,;"]', host_of(url)):
        fix = "correct it, or start the line with # to skip it." if where else "write it as https://example.org/."
        raise UsageError(f'"{address[:200]}" is not an http or https address.', fix, where)
    return url


def is_path(source: str | Path) -> bool:
    if isinstance(source, Path) or source == "-":
        return True
    if "://" in source or len(source) > 1000 or "\0" in source:
        return False
    path = Path(source)
    # A folder named after its site, such as a crawl of it, must not hide the site.
    is_folder = path.is_dir() and not _BARE_HOST.fullmatch(source)
    return is_folder or (path.exists() and not path.is_dir()) or looks_like_file(source)


def looks_like_file(source: str) -> bool:
    """By its spelling alone."""
    has_host = "://" in source or ("/" in source and "." in source.partition("/")[0])
    return source.startswith(("/", ".")) or (source.lower().endswith(_FILE_SUFFIXES) and not has_host)


def _read_file(path: Path, normalise: Normaliser) -> Iterator[Seed]:
    names, rows = read_table(read_text(path), path, Layout(_header_rank, _holds_seed, _is_comment))
    names = ["" if name.startswith("#") else name for name in names]  # a column of row numbers
    top = list(islice(rows, MAX_TITLE_ROWS))
    candidates = sorted(
        (at for at, name in enumerate(names) if _header_rank([name])), key=lambda at: -_header_rank([names[at]])
    )
    filled = {at for row in top for at, cell in enumerate(row.cells) if _is_address(cell)}
    named_column = next((at for at in candidates if at in filled), candidates[0] if candidates else None)
    for line, cells in chain(top, rows):
        column = named_column
        if column is None or column >= len(cells):
            column = 0 if len(cells) == 1 else next((at for at, cell in enumerate(cells) if _is_address(cell)), 0)
        rest = [f"{name}={cell}" if name and cell else cell or "" for name, cell in zip_longest(names, cells)]
        yield _seed([cells[column], *rest[:column], *rest[column + 1 :]], normalise, f"{path}:{line}")


def _header_rank(cells: list[str]) -> int:
    """Return how surely one of the cells heads the seeds' column: "URL" beats "Domain", which beats "Link text"."""
    names = [cell.strip(PADDING + '"').lower() for cell in cells]
    if _URL_HEADERS.intersection(names):
        return 3
    if _HOST_HEADERS.intersection(names):
        return 2
    words = {word for name in names if not _is_address(name) for word in re.split(r"[\s_-]+", name)}
    return int(not words.isdisjoint(_URL_HEADERS | _HOST_HEADERS))


def _holds_seed(cells: list[str]) -> bool:
    """Whether the row is data. Beside a cell that says URL, a name such as `meta.team` heads a column."""
    is_header = any(cell.lower() == "url" for cell in cells)
    addresses = (cell for cell in cells if _is_address(cell) and not _UNSPLIT.search(cell))
    return any("://" in cell or not is_header for cell in addresses)


def _is_address(cell: str) -> bool:
    word = cell.partition(" ")[0]
    is_host = _BARE_HOST.fullmatch(word) and not re.match(r"nutch\.|[^/]*=|\d+\.\d+$", word, re.I)
    return bool(is_host or re.match(r"\w+://", word))


def _is_comment(line: str) -> bool:
    return line.lstrip(PADDING + '"').startswith("#") and not _NUMBER_HEADING.match(line)


def _seed(cells: list[str], normalise: Normaliser, where: str) -> Seed:
    address, *spaced = re.split(r"[ \u00a0]+(?=#|[\w.]+=|https?://)", cells[0].strip(PADDING))
    if _SECOND_URL.search(address) or any(word.startswith("http") for word in spaced[:1]):
        fix = "write one URL a line. A comma that is part of the URL can be written as %2C."
        raise UsageError(f'"{cells[0][:200]}" holds more than one URL.', fix, where)
    url = typed_url(address, normalise, where)
    if re.match(r"https?://[^/?#]*@", address, re.I):
        fix = 'take them out, and name a variable that holds them in hosts."HOST".basic_env.'
        raise UsageError(f"the seed {url} holds credentials, which would be stored.", fix, where)
    seed = Seed(url)
    for cell in [*spaced, *cells[1:]]:
        if cell.startswith("#"):
            break
        key, equals, value = (part.strip(PADDING) for part in cell.partition("="))
        if key.lower() == "nutch.score":
            seed.score = _number(key, value, 0, MAX_SCORE, where)
        elif key.lower() in ("nutch.fetchinterval", "nutch.fetchinterval.fixed"):
            seed.interval, seed.interval_is_fixed = (
                _number(key, value, 1, CENTURY, where),
                key.lower().endswith("fixed"),
            )
        elif cell.startswith(("http://", "https://")):
            raise UsageError("the line holds more than one URL.", "write one URL a line.", where)
        elif equals:
            seed.metadata[key] = value
    return seed


def _number(key: str, text: str, minimum: float, maximum: float, where: str) -> float:
    try:
        number: float | None = float(text)
    except ValueError:  # 2,5 is in no doubt, but 2,500 is
        number = read_number(text, "", is_price=False)
    if number is None or not minimum <= number <= maximum:
        fix = f"write a number from {minimum:g} to {maximum:g}, with a point for decimals, as in {key}=2.5."
        raise UsageError(f'{key} is "{text[:50]}".', fix, where)
    return number
