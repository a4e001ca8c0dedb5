"""Compare threshr's noise modes with trafilatura and resiliparse.

    python benchmarks/cleaning.py [SITE...] [--pages N] [--archives FOLDER] [--articles FOLDER]

Sites are listed in cleaning_sites.toml. Manuals come from `apt-get download`, and the others from `NAME.tar.xz`
anywhere under `--archives`. `--articles` holds `html/ID.html` and `ground-truth.json` from
https://github.com/scrapinghub/article-extraction-benchmark.
"""

import argparse
import json
import random
import re
import subprocess
import tarfile
import tempfile
import time
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from urllib.parse import urljoin

import duckdb
import trafilatura
from resiliparse.extract.html2text import extract_plain_text
from selectolax.lexbor import LexborHTMLParser, LexborNode

from threshr.documents import read_document
from threshr.noise import clean, learn
from threshr.records.documents import Document
from threshr.settings import NoiseSettings, Settings

SETTINGS = Settings()
FEWEST_WORDS = 30
MAX_PAGE_BYTES = 1_000_000  # larger files are whole manuals on one page
INLINE = {"a", "abbr", "b", "big", "cite", "code", "em", "font", "i", "kbd", "samp", "small", "span", "strong"}
INLINE |= {"sub", "sup", "tt", "u", "var", "wbr"}


def trafilatura_text(file: Path, *, comments: bool = True) -> str:
    return trafilatura.extract(file.read_bytes(), include_comments=comments) or ""


Tool = Callable[[Path], str]
PEERS: dict[str, Tool] = {
    "trafilatura": trafilatura_text,
    "resiliparse": lambda file: extract_plain_text(file.read_text("utf-8", "replace"), main_content=True),
}


@dataclass(frozen=True)
class Site:
    root: str
    content: str
    package: str = ""  # or else it is in an archive that is named as its root is
    scored: str = ""  # a regex of the paths to score
    template: str = ""
    optional: str = ""

    def files(self, cache: Path, archives: Path | None) -> list[Path]:
        """Its pages, in a fixed random order."""
        folder = cache / (self.package or self.root)
        if not folder.exists() and archives and not self.package:
            with tarfile.open(next(archives.rglob(f"{self.root}.tar.xz"))) as archive:
                archive.extractall(folder, filter="data")
        if not folder.exists():
            cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                subprocess.run(["apt-get", "download", "-q", self.package], cwd=scratch, check=True, stdout=2)
                subprocess.run(["dpkg-deb", "-x", *Path(scratch).glob("*.deb"), f"{scratch}/files"], check=True)
                Path(scratch, "files").rename(folder)
        found = (file for file in (folder / self.root).rglob("*.html") if file.is_file() and not file.is_symlink())
        files = sorted(file for file in found if file.stat().st_size < MAX_PAGE_BYTES)
        random.Random(0).shuffle(files)
        return files

    def answer(self, file: Path) -> tuple[Counter[str], Counter[str]]:
        """The words of the page's content, and those that count neither way."""
        tree = LexborHTMLParser(file.read_bytes(), encoding=True)
        selectors = {"content": self.content, "template": self.template, "optional": self.optional}
        labels = {node.mem_id: label for label, css in selectors.items() if css for node in tree.css(css)}
        texts: dict[str, list[str]] = defaultdict(list)

        def visit(parent: LexborNode, outer: str) -> None:
            for node in parent.iter(include_text=True):
                if node.tag == "-text":
                    texts[outer].append(node.text_content or "")
                elif node.tag not in ("script", "style"):
                    label, gap = labels.get(node.mem_id, outer), "" if node.tag in INLINE else " "
                    texts[label].append(gap)
                    visit(node, label)
                    texts[label].append(gap)

        if tree.body:
            visit(tree.body, "template")
        return words("".join(texts["content"])), words("".join(texts["optional"]))


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", text.casefold()))


def word_f1(text: str, content: Counter[str], optional: Counter[str]) -> float:
    found = words(text)
    shared = (found & content).total()
    return 2 * shared / (shared + (found - content - optional).total() + content.total())


def resolve(base: str, href: str) -> str | None:
    try:
        url = urljoin(base, href).partition("#")[0]
    except ValueError:
        return None
    return url if url.startswith("http") else None


def read(file: Path) -> Document:
    return read_document(f"http://site{file}", file.read_bytes(), "text/html", SETTINGS, resolve)


def mode(name: str, sample: list[Document]) -> Tool:
    settings = NoiseSettings(mode=name)
    model = learn(sample, settings, None, duckdb.connect())
    return lambda file: clean(read(file), model, settings).text


def score_site(site: Site, cache: Path, archives: Path | None, pages: int) -> dict[str, tuple[float, float]]:
    """Each tool's mean F1, and its CPU milliseconds a page."""
    files = site.files(cache, archives)
    sample = [read(file) for file in files[: SETTINGS.noise.sample_size]]
    answers = {}
    for file in reversed(files):  # from the other end, so a large site is scored on pages that were not learnt from
        is_wanted = len(answers) < pages and re.search(site.scored, file.as_posix())
        if is_wanted and (answer := site.answer(file))[0].total() >= FEWEST_WORDS:
            answers[file] = answer
    tools = {"site": mode("site", sample), "site, 10 pages": mode("site", sample[:10])}
    tools |= {"ratio": mode("ratio", sample), "page": mode("page", []), "off": mode("off", []), **PEERS}
    scores = {}
    for name, tool in tools.items():
        began = time.process_time()
        texts = [tool(file) for file in answers]
        milliseconds = (time.process_time() - began) * 1000 / len(texts)
        scores[name] = (
            fmean(word_f1(t, *answer) for t, answer in zip(texts, answers.values(), strict=True)),
            milliseconds,
        )
    return scores


def article_body(file: Path, *, comments: bool = True) -> str:
    """Page mode's text less the headline. The benchmark's truth leaves that out, and readers' comments too."""
    document = read_document("http://site/", file.read_bytes(), "text/html; charset=utf-8", SETTINGS, resolve)
    cleaned = clean(document, None, NoiseSettings(comments=comments))
    has_headline = bool(cleaned.headings) and cleaned.text.startswith(cleaned.headings[0])
    return cleaned.text.removeprefix(cleaned.headings[0]) if has_headline else cleaned.text


def score_articles(folder: Path, tool: Tool) -> float:
    """The benchmark's own measure: F1 of mean precision and mean recall, over runs of four words."""

    def runs(text: str) -> Counter[tuple[str, ...]]:
        tokens = re.findall(r"\w+", text)
        return Counter(tuple(tokens[at : at + 4]) for at in range(len(tokens) - 3))

    precisions, recalls = [], []
    for name, truth in json.loads((folder / "ground-truth.json").read_bytes()).items():
        found, right = runs(tool(folder / "html" / f"{name}.html")), runs(truth["articleBody"])
        if found:
            precisions.append((found & right).total() / found.total())
        if right:
            recalls.append((found & right).total() / right.total())
    return 2 / (1 / fmean(precisions) + 1 / fmean(recalls))


def load_sites() -> dict[str, Site]:
    listed = tomllib.loads(Path(__file__).with_name("cleaning_sites.toml").read_text())
    return {name: Site(**entry) for name, entry in listed.items()}


def main() -> None:
    sites = load_sites()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sites", nargs="*", metavar="SITE", help=", ".join(sites))
    parser.add_argument("--pages", type=int, default=30, help="pages to score on each site")
    parser.add_argument("--articles", type=Path, metavar="FOLDER", help="score these articles, and not the sites")
    parser.add_argument("--archives", type=Path, metavar="FOLDER", help="without it, only the manuals are scored")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/threshr-benchmarks/debian")
    args = parser.parse_args()
    if unknown := set(args.sites) - set(sites):
        parser.error(f"no such site: {', '.join(sorted(unknown))}")

    def row(*cells: str) -> None:
        print(f"| {' | '.join(cells)} |", flush=True)

    if args.articles:
        tools = {"page": article_body, "page, no comments": partial(article_body, comments=False), **PEERS}
        tools["trafilatura, no comments"] = partial(trafilatura_text, comments=False)
        for name, tool in tools.items():
            row(name, f"{score_articles(args.articles, tool):.3f}")
        return
    results = []
    for name in [name for name in args.sites or sites if sites[name].package or args.archives]:
        results.append(score_site(sites[name], args.cache, args.archives, args.pages))
        if len(results) == 1:
            row("Site", *results[0])
            row(*["---"] * (len(results[0]) + 1))
        row(name, *(f"{f1:.3f}" for f1, _ in results[-1].values()))
    row("Mean F1", *(f"{fmean(result[tool][0] for result in results):.3f}" for tool in results[0]))
    row("CPU ms a page", *(f"{fmean(result[tool][1] for result in results):.1f}" for tool in results[0]))


if __name__ == "__main__":
    main()
