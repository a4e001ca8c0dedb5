"""Measure the models for ambiguous queries with simulated readers, on the Wikispeedia articles.

    python benchmarks/ranking_readers.py FOLDER

The folder holds articles.jsonl (id, title, text) and categories.tsv (id, `subject.A.B`). A simulated reader cares for
one second-level subject, types one ambiguous word, and counts the articles of that subject as relevant. No article
that went into a profile is counted in a ranking.
"""

import json
import random
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from threshr.records.search import IndexDocument, IndexRecord
from threshr.search import Searcher, open_backend
from threshr.search.analysis import tokens
from threshr.search.evaluation import measure, p_value
from threshr.settings import Settings
from threshr.store.local_storage import LocalStorage

WORDS = """bank bar battle bridge cell channel character charge coast code colour current cycle energy field force game
head host island key king law light line mass model movement music nature network organ party plant power race range
revolution ring rock root scale school sea service space spring star state system trade tree union value war wave"""


def load(folder):
    articles = {f"doc:{a['id']}": a for a in map(json.loads, (folder / "articles.jsonl").read_text().splitlines())}
    subjects = defaultdict(set)
    for line in (folder / "categories.tsv").read_text().splitlines():
        article, _, subject = line.partition("\t")
        if f"doc:{article}" in articles and subject.count(".") >= 2:
            subjects["/".join(subject.replace("_", " ").split(".")[1:3])].add(f"doc:{article}")
    return articles, {subject: urls for subject, urls in sorted(subjects.items()) if len(urls) >= 40}


def make_profiles(searcher, name, subject, read, articles, scratch):
    (scratch / name).mkdir()
    for number, url in enumerate(read):
        (scratch / name / f"{number}.txt").write_text(articles[url]["text"])
    searcher.profiles.add(f"{name}-interest", interests={subject: 1})
    searcher.profiles.add(f"{name}-opened", opened=read)
    searcher.profiles.add(f"{name}-documents", documents=scratch / name)
    searcher.profiles.add(f"{name}-one-page", opened=read[:1])
    searcher.profiles.add(f"{name}-one-page-shared", opened=read[:1], shares=True)
    searcher.profiles.add(f"{name}-lender", opened=read, shares=True)


def commonest_words(hits, articles):
    """The baseline for refinements: the words of five letters or more that the most results hold."""
    counts = Counter(word for hit in hits for word in sorted(set(tokens(articles[hit.url]["text"]))) if len(word) > 4)
    return [word for word, _ in counts.most_common(6)]


def main(folder, scratch):
    articles, subjects = load(folder)
    backend = open_backend(Settings(), scratch)
    backend.rebuild(
        (IndexDocument(url, a["title"], a["text"], language="en") for url, a in articles.items()), 1.0, IndexRecord()
    )
    searcher, chance = Searcher(backend, Settings(), LocalStorage(scratch)), random.Random(0)
    plain = {word: searcher.search(word, limit=50, refinements=5) for word in WORDS.split()}
    commonest = {word: commonest_words(hits, articles) for word, hits in plain.items()}
    rankings, judgments, places = defaultdict(dict), {}, defaultdict(list)

    def urls(query, read, **options):
        hits = searcher.search(query, limit=50, snippets=False, suggestion=False, **options)
        return [hit.url for hit in hits if hit.url not in read]

    for number, (subject, members) in enumerate(subjects.items()):
        name, read = f"reader{number}", chance.sample(sorted(members), 10)
        make_profiles(searcher, name, subject, read, articles, scratch)
        wanted = members - set(read)
        suitable = [word for word, hits in plain.items() if sum(hit.url in wanted for hit in hits) >= 2]
        for word in chance.sample(suitable, min(len(suitable), 3)):
            task = f"{name}-{word}"
            judgments[task] = {hit.url: 1 for hit in plain[word] if hit.url in wanted}
            rankings["default"][task] = urls(word, read)
            rankings["diverse"][task] = urls(word, read, diverse=True)
            for kind in ("interest", "opened", "documents", "one-page", "one-page-shared"):
                rankings[kind][task] = urls(word, read, profile=f"{name}-{kind}")
            # This reader is after one article, and takes the first offered word that it holds.
            target = chance.choice(sorted(judgments[task]))
            held = set(tokens(articles[target]["text"]))
            offers = {
                "no refinement": [],
                "commonest words": [w for w in commonest[word] if w != word][:5],
                "refinements": [refinement.word for refinement in plain[word].refinements],
            }
            for kind, offered in offers.items():
                taken = next((f" +{w}" for w in offered if w in held), "")
                places[kind].append(target in urls(word + taken, read)[:10])

    print(f"{len(subjects)} simulated readers, {len(judgments)} searches")
    default = measure(rankings["default"], judgments)["nDCG@10"]
    for kind, ranked in rankings.items():
        scores = measure(ranked, judgments)
        found, ndcg = fmean(value > 0 for value in scores["P@10"].values()), scores["nDCG@10"]
        print(f"{kind:16} nDCG@10 {fmean(ndcg.values()):.3f} (p {p_value(default, ndcg):.4f})  found@10 {found:.3f}")
    for kind, hits in places.items():
        print(f"{kind:16} the wanted article is in the top ten: {fmean(hits):.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
