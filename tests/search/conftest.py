import uuid

import msgspec
import pytest

from opensearch_service import opensearch_url  # noqa: F401
from threshr.records.search import IndexDocument, IndexRecord
from threshr.search import Searcher, open_backend
from threshr.settings import Settings
from threshr.store.local_storage import LocalStorage


class Index:
    """A back end, with short ways to fill it and search it. A page's name stands for its URL."""

    def __init__(self, folder, **index_settings):
        self.folder, self.index_settings = folder, index_settings
        self.backend = open_backend(self.settings(), folder)

    def settings(self, **search):
        return msgspec.convert({"index": self.index_settings, "search": search}, Settings)

    @staticmethod
    def url(name):
        return name if "://" in name else f"https://example.org/{name}"

    def page(self, name, text, title="", **rest):
        url = self.url(name)
        return IndexDocument(url, title, text, **{"host": url.split("/")[2], "language": "en", **rest})

    def fill(self, pages):
        """`pages` maps each name to its text, or to its attributes."""
        documents = [self.page(name, **({"text": p} if isinstance(p, str) else p)) for name, p in pages.items()]
        assert (self.backend.apply(documents, {}, [], 1.0) if self.backend.record() else self.rebuild(documents)) == {}

    def rebuild(self, documents, record=None):
        return self.backend.rebuild(documents, 1.0, record or IndexRecord("ours"))

    def searcher(self, **settings):
        return Searcher(self.backend, self.settings(**settings), LocalStorage(self.folder))

    def search(self, query, settings=None, **options):
        return self.searcher(**settings or {}).search(query, **options)

    def names(self, query, settings=None, **options):
        return [hit.url.removeprefix(self.url("")) for hit in self.search(query, settings, **options)]


@pytest.fixture
def new_index(tmp_path):
    return lambda **settings: Index(tmp_path / uuid.uuid4().hex, **settings)


@pytest.fixture
def embedded(new_index):
    return new_index()


@pytest.fixture
def remote(new_index, opensearch_url):  # noqa: F811
    return new_index(backend="opensearch", url=opensearch_url, name=f"test-{uuid.uuid4().hex}")


@pytest.fixture(params=["embedded", "remote"])
def index(request):
    return request.getfixturevalue(request.param)
