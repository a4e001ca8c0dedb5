"""What a hard language focus finds and fetches, against a full crawl of the same site.

python benchmarks/focus_language_site.py URL CODE     URL is the start page of a site that you serve on loopback
"""

import sys
import tempfile

from threshr import Crawl


def crawl(seed: str, code: str, focus: dict[str, str]) -> tuple[int, set[str]]:
    """The number of fetches, and the pages in the language."""
    with tempfile.TemporaryDirectory() as folder:
        made = Crawl.create(folder, seed, settings={"fetch.delay": 0} | focus)
        made.run()
        pages = made.sql("select url from pages where language = $code", code=code)
        return made.sql("select count(*) as n from fetches")[0]["n"], {page["url"] for page in pages}


if __name__ == "__main__":
    seed, code = sys.argv[1:]
    fetches, found = crawl(seed, code, {"focus.language": code})
    print(f"focused: {len(found)} pages in {fetches} fetches", flush=True)
    all_fetches, wanted = crawl(seed, code, {})
    print(f"full: {len(wanted)} pages in {all_fetches} fetches")
    print(f"{len(found & wanted) / len(wanted):.3f} of the pages, with {fetches / all_fetches:.3f} of the fetches")
    print("missed:", *sorted(wanted - found)[:20])
