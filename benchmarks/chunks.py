"""Measure how fit the default chunks are to embed: of one page of a reference, or of a crawl.

    python benchmarks/chunks.py REFERENCE.html | CRAWL ...

For a reference, its members are read from the HTML itself. A paragraph of 40 words is then put after each of 200 of the
page's paragraphs in turn, and the chunks that differ are counted.
"""

import random
import re
import sys
from collections import Counter
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from threshr import Crawl
from threshr.output.chunks import MarkedText
from threshr.pages.process import PageProcessor
from threshr.settings import Settings
from threshr.store.folder import CrawlFolder

SCRAP_WORDS, SHORT_WORDS, INSERTIONS = 15, 30, 200


def chunks_of(html):
    processor = PageProcessor(CrawlFolder(Path()), Settings(), with_marks=True)
    document = processor.document("https://example.org/", html.encode(), [("Content-Type", "text/html; charset=utf-8")])
    page = processor.page(document, None)
    marked = MarkedText(document, page.cleaned.illustrated_blocks, page.cleaned.comments)
    return list(marked.chunks(page.parsed.title, 300))


def members_of(html):
    """Each one's id, its signature, and the words of its description."""
    for term in LexborHTMLParser(html).css("dt[id]"):
        description = next((node for node in term.parent.iter() if node.tag == "dd"), None)
        if words := description and len(description.text().split()):
            yield term.id, " ".join(term.text().replace("¶", "").split()), words


def measure_reference(html):
    chunks, members = chunks_of(html), list(members_of(html))
    linked, signatures = {chunk.anchor for chunk in chunks}, {signature for _, signature, _ in members}
    holders, at, line = {}, 0, 0  # by chunk, its members. Signatures repeat, so they are looked for in order
    for member in members:
        while member[1] not in (lines := chunks[at].text.split("\n"))[line:]:
            at, line = at + 1, 0
        line = lines.index(member[1], line) + 1
        holders.setdefault(at, []).append(member)
    shared = sum(
        one[0] not in linked and all(other is one or other[2] < SHORT_WORDS for other in held)
        for held in holders.values()
        for one in held
    )
    begun = sum(name in linked for name, _, _ in members)
    print(f"{len(chunks)} chunks. Of {len(members)} members, {begun} begin a chunk that links to them, and {shared}")
    print(f"share one with members of under {SHORT_WORDS} words.")
    print(sum(chunk.text.rpartition("\n")[2] in signatures for chunk in chunks), "chunks end on a signature.")
    chance, before, changed = random.Random(0), {chunk.markdown for chunk in chunks}, Counter()
    words, ends = " ".join(chunk.text for chunk in chunks).split(), [end.end() for end in re.finditer("</p>", html)]
    for end in chance.sample(ends, min(INSERTIONS, len(ends))):
        paragraph = " ".join(filter(str.isalpha, chance.choices(words, k=200)))
        edited = chunks_of(f"{html[:end]}<p>{' '.join(paragraph.split()[:40])}.</p>{html[end:]}")
        changed[len({chunk.markdown for chunk in edited} - before)] += 1
    print(
        "New chunks after a new paragraph:", ", ".join(f"{n} in {cases} cases" for n, cases in sorted(changed.items()))
    )


def measure_crawl(crawl):
    """Without the names of the page and its sections. Each copy of a text counts, the first too."""
    chunks = list(crawl.chunks(kind="content"))
    bodies = [
        tuple(
            word
            for line in chunk.text.split("\n")
            if line not in (chunk.title, *chunk.headings)
            for word in line.split()
        )
        for chunk in chunks
    ]
    copies = Counter(bodies)
    poor = sum(copies[body] > 1 or len(body) < SCRAP_WORDS for body in bodies)
    held = {}
    for chunk in chunks:
        held.setdefault(chunk.url, []).append("".join(chunk.text.split()))
    pages = list(crawl.pages(kind="content", markdown=False))
    lacking = sum("".join(held.get(page.url, ())) != "".join(page.text.split()) for page in pages)
    print(
        f"{poor} of {len(chunks)} chunks ({poor / len(chunks):.1%}) repeat another or have under {SCRAP_WORDS} words."
    )
    print(f"{lacking} of {len(pages)} pages of content differ from their chunks' text.")


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or sys.exit(__doc__)):
        print(path)
        measure_crawl(Crawl(path)) if path.is_dir() else measure_reference(path.read_text(encoding="utf-8"))
