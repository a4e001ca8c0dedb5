"""How many of discover's top 20 authorities are on the subject, on a full crawl of the served Wikispeedia site.

python benchmarks/focus_discover.py FOLDER CRAWL_DIR [tuning]     the crawl is made if it is not there

discover's constants were chosen on the `tuning` keywords, not on the six that are measured.
"""

import sys
from pathlib import Path
from statistics import mean

from focus_site import Topics

from threshr import Crawl
from threshr.focus.discovery import Discovery
from threshr.focus.rating import plain_hits

TESTS = {
    "music": "Music",
    "religion": "Religion",
    "chemistry": "Science.Chemistry",
    "physics": "Science.Physics",
    "mathematics": "Mathematics",
    "railway transport": "Design_and_Technology.Railway_transport",
}
TUNING = {
    "birds": "Science.Biology.Birds",
    "dinosaurs": "Science.Biology.Dinosaurs",
    "medicine": "Science.Biology.Health_and_medicine",
    "mammals": "Science.Biology.Mammals",
    "geology": "Geography.Geology_and_geophysics",
    "art": "Art",
    "food": "Everyday_life.Food_and_agriculture",
    "computer": "IT",
    "literature": "Language_and_literature",
    "economics": "Business_Studies",
}


def name_of(url: str) -> str:
    return url.rpartition("/")[2]


def unpurified_hits(topics: Topics, found: Discovery) -> list[str]:
    """Plain HITS over every page that the seed set and the first expansion brought."""
    names = [name_of(url) for step in found.steps[:3] if step.name != "purify" for url in step.kept]
    numbers = {name: at for at, name in enumerate(names)}
    edges = [(numbers[name], numbers[to]) for name in names for to in topics.links[name] if to in numbers]
    return [names[at] for at in (-plain_hits(len(names), edges)[0]).argsort()[:20]]


if __name__ == "__main__":
    data, folder = Topics(Path(sys.argv[1])), Path(sys.argv[2])
    if not folder.exists():
        origin, _ = data.serve()
        Crawl.create(folder, [f"{origin}/{name}" for name in data.titles], settings={"fetch.delay": 0}).run()
    rows = []
    print("discover, plain HITS after purifying, plain HITS alone")
    for keywords, subject in (TUNING if sys.argv[3:] else TESTS).items():
        amended, plain = (Crawl(folder).focus.discover(keywords, plain=plain) for plain in (False, True))
        tops = [[name_of(page.url) for page in found.authorities] for found in (amended, plain)]
        rows.append([len(data.subjects[subject].intersection(top)) for top in [*tops, unpurified_hits(data, plain)]])
        print(*rows[-1], keywords, flush=True)
    print(*(f"{mean(column):.1f}" for column in zip(*rows, strict=True)), "in the mean")
