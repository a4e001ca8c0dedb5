"""Real Dask workers feed both back ends, and embed."""

import uuid

import requests

from sites import found, path_of, searchable, village
from threshr import Crawl
from threshr.search.embedded import writing as embedded_writing
from threshr.search.indexing import embeddings
from threshr.search.opensearch import feeding


def test_workers_analyse_send_and_embed_the_pages(serve, crawled, opensearch_url, monkeypatch):
    def in_this_process(*_, **__):
        raise AssertionError("this is the workers' job")

    site, name = serve(village(12)), f"fed-{uuid.uuid4().hex}"
    folder, on_dask = crawled(site).folder, {"dask.scheduler": "local", "dask.workers": 1}
    monkeypatch.setattr(embedded_writing, "searchable_fields", in_this_process)
    monkeypatch.setattr(feeding, "source", in_this_process)
    monkeypatch.setattr(embeddings, "embedded", in_this_process)

    local = Crawl(folder, settings=on_dask | {"search.semantic": True})
    assert local.reindex().embedded >= 12 and found(local, "on") == searchable(local)
    sharded = {"index.backend": "opensearch", "index.url": opensearch_url, "index.name": name, "index.shards": 3}
    remote = Crawl(folder, settings=on_dask | sharded)
    assert remote.reindex().failed == 0 and found(remote, "on") == searchable(remote)
    shards = requests.get(f"{opensearch_url}/_cat/shards/{name}?format=json", timeout=60).json()
    assert sum(int(shard["docs"]) > 0 for shard in shards if shard["prirep"] == "p") > 1
    assert path_of(remote.search("on p7")[0].url) == "/p7"
