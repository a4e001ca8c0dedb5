"""Search by meaning, with the real default model."""

import io
import json
import shutil
import sys
import uuid
from pathlib import Path

import numpy as np
import pytest

from sites import cli, path_of
from threshr import Crawl, UsageError
from threshr.search.indexing import embeddings
from threshr.search.semantic import embedding
from threshr.search.semantic.fusion import weight_share
from threshr.search.semantic.model_files import find_model
from threshr.settings import SearchSettings

SHARED = "<h2 id=visit>Visits</h2><p>The gate opens at nine on weekdays and at ten on Sundays, and shuts at dusk.</p>"
QUESTION = "which feline runs quickest"  # no page has any of its words
TEXTS = {
    "cheetah": "The cheetah is a large cat and the fastest land animal, with a speed of sixty miles an hour.",
    "bread": "Knead the dough, let it rise, and bake the loaf in a hot oven until the crust is brown.",
    "tax": "Send your income return to the revenue office by April, or else you will have to pay a fine.",
    "lion": "The lion is a big cat that hunts on the savanna, where it lives in a pride.",
}


def site_pages():
    links = "".join(f'<li><a href="/{name}">{name}</a>' for name in TEXTS)
    pages = {
        f"/{name}": f'<html lang="en"><title>Notes</title><h1>Notes</h1>{SHARED}'
        f'<h2 id="{name}">{name}</h2><p>{text}</p>'
        for name, text in TEXTS.items()
    }
    return pages | {"/": f'<meta name="robots" content="noindex"><ul>{links}</ul>'}


def paths(results):
    return [path_of(hit.url) for hit in results]


@pytest.fixture
def site(serve):
    return serve(site_pages())


@pytest.fixture
def texts_embedded(monkeypatch):
    texts, real = [], embeddings.embedded
    monkeypatch.setattr(embeddings, "embedded", lambda settings, batch: texts.extend(batch) or real(settings, batch))
    return texts


@pytest.fixture
def crawl(site, crawled, texts_embedded):
    return crawled(site, search__semantic=True, noise__mode="off")


@pytest.mark.parametrize("backend", ["embedded", "opensearch"])
def test_a_question_finds_a_page_with_none_of_its_words_and_filters_and_counts_hold(site, crawled, backend, request):
    settings = {"search.semantic": True, "noise.mode": "off", "index.backend": backend}
    if backend == "opensearch":
        settings |= {"index.url": request.getfixturevalue("opensearch_url"), "index.name": f"s-{uuid.uuid4().hex}"}
    crawl = crawled(site, settings=settings)
    results = crawl.search(QUESTION, facets=["type"])
    assert paths(results)[0] == "/cheetah" and "/tax" not in paths(results)
    assert results[0].link == site.url("/cheetah#cheetah") and "fastest land animal" in results[0].snippet
    assert results.total == len(results) == results.facets["type"]["html"]
    assert "/cheetah" not in paths(crawl.search(f"{QUESTION} -land"))
    assert paths(crawl.search(f"{QUESTION} site:{site.url('/cheetah')}")) == ["/cheetah"]
    assert crawl.search(QUESTION, filters={"type": "pdf"}).total == 0
    assert paths(crawl.search("savanna"))[0] == paths(crawl.search("", like=site.url("/cheetah")))[0] == "/lion"
    best = crawl.search("how is bread made", passages=True)[0]
    assert (best.snippet, best.section) == (f"bread\n\n{TEXTS['bread']}", "bread")
    assert Crawl(crawl.folder, settings={"search.semantic": False}).search(QUESTION).total == 0


def test_a_name_of_many_parts_is_not_taken_for_a_question():
    assert weight_share("max_locks_per_transaction") == weight_share("os.path.join()") == weight_share("locks") < 0.1
    assert weight_share("version 3.2.1 - notes") == weight_share("new version notes") < 0.5
    assert weight_share("how do I join two paths") == weight_share("如何连接两个路径") == 1


def test_each_distinct_text_is_embedded_once_and_the_vectors_follow_the_pages(site, crawl, texts_embedded):
    assert len(texts_embedded) == len(set(texts_embedded)) == len(TEXTS) + 1
    texts_embedded.clear()
    site.pages["/tax"] = site.pages["/tax"].replace(TEXTS["tax"], "A violin has four strings and is played with a bow.")
    assert crawl.run(refetch=True).index.embedded == len(texts_embedded) == 1
    assert paths(crawl.search("musical instruments"))[0] == "/tax"
    crawl.remove([site.url("/cheetah"), site.url("/bread")])
    assert crawl.reindex().embedded == 0 and "/cheetah" not in paths(crawl.search(QUESTION))
    assert paths(crawl.search("musical instruments"))[0] == "/tax"


def test_words_answer_until_the_pages_are_embedded_and_a_failed_pass_keeps_its_work(site, crawled, monkeypatch):
    crawl = Crawl(crawled(site, noise__mode="off").folder, settings={"search.semantic": True})
    real, calls = embeddings.embedded, []

    def fail_at_the_third(settings, batch):
        calls.append(crawl.search("dough"))
        if len(calls) == 3:
            raise KeyboardInterrupt
        return real(settings, batch)

    monkeypatch.setattr(embeddings, "embedded", fail_at_the_third)
    monkeypatch.setattr(embeddings, "_TEXTS_PER_TASK", 1)
    monkeypatch.setattr(embeddings, "_TASKS_PER_WORKER", 1)
    with pytest.raises(KeyboardInterrupt):
        crawl.run()
    assert paths(calls[0]) == ["/bread"] and "only words were searched" in calls[0].notices[0]
    assert crawl.status().pending == ("embed 4 pages",)
    assert crawl.run().index.embedded == 3
    assert paths(crawl.search(QUESTION))[0] == "/cheetah" and crawl.status().pending == ()


@pytest.mark.parametrize("name", ["*.usearch", "passages-*", "manifest.json"])
def test_a_cut_file_is_noticed_and_made_again(crawl, name):
    crawl.search(QUESTION)
    next((crawl.folder / "embeddings").rglob(name)).write_bytes(b"{")
    assert "embeddings are damaged" in crawl.search("dough").notices[0]
    crawl.run()
    assert paths(crawl.search(QUESTION))[0] == "/cheetah"


def test_exported_chunks_can_have_their_vectors(crawl, texts_embedded):
    def exported(words):
        crawl.export(out := io.BytesIO(), chunk_words=words, vectors=True)
        return [json.loads(line) for line in out.getvalue().splitlines()]

    texts_embedded.clear()
    vectors = {row["headings"][-1]: np.array(row["vector"]) for row in exported(300)}
    assert not texts_embedded
    assert vectors["lion"] @ vectors["cheetah"] > vectors["lion"] @ vectors["tax"] + 0.1
    assert all(np.linalg.norm(row["vector"]) == pytest.approx(1, abs=1e-3) for row in exported(10)) and texts_embedded
    with pytest.raises(UsageError, match="only chunks"):
        crawl.export(io.BytesIO(), vectors=True)


def test_a_model_is_loaded_from_a_folder_and_a_missing_one_or_extra_is_named(site, new_crawl, tmp_path, monkeypatch):
    folder = shutil.copytree(find_model(SearchSettings().embedding_model).folder, tmp_path / "model")
    crawl = new_crawl(site, search__semantic=True, search__embedding_model=str(folder))
    crawl.run()
    assert cli("search", QUESTION, "--dir", crawl.folder, "--format", "trec").stdout.split()[2] == site.url("/cheetah")
    for model, words in [(tmp_path / "absent", "there is no folder"), (tmp_path, "no model in ONNX form")]:
        with pytest.raises(UsageError, match=words):
            new_crawl(site, search__semantic=True, search__embedding_model=str(model)).run()
    monkeypatch.setattr(embedding, "_loaded", {})
    monkeypatch.setitem(sys.modules, "usearch.index", None)
    with pytest.raises(UsageError, match=r"pip install 'threshr\[semantic\]'"):
        Crawl(crawl.folder).search(QUESTION)


def test_an_embedder_is_an_extension(site, new_crawl, tmp_path, monkeypatch):
    Path(tmp_path, "cats.py").write_text(
        "class Cats:\n"
        "    def __init__(self, settings): self.word = settings.extensions['cats']['word']\n"
        "    def embed(self, texts, *, is_query):\n"
        "        return [[1, 0] if is_query or self.word in text else [0, 1] for text in texts]\n"
    )
    (tmp_path / "cats-1.dist-info").mkdir()
    (tmp_path / "cats-1.dist-info/METADATA").write_text("Name: cats\nVersion: 1\n")
    (tmp_path / "cats-1.dist-info/entry_points.txt").write_text("[threshr.embedders]\ncats = cats:Cats\n")
    monkeypatch.syspath_prepend(tmp_path)
    crawl = new_crawl(site, search__semantic=True, search__embedder="cats", extensions__cats__word="oven")
    crawl.run()
    assert paths(crawl.search("anything whatsoever")) == ["/bread"]
