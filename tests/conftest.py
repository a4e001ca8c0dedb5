import itertools
from collections import Counter

import pytest
from hypothesis import settings

from opensearch_service import opensearch_url  # noqa: F401
from programs import s3, s3_server  # noqa: F401
from row_crawl import empty_tables, row_crawl  # noqa: F401
from sites import Site
from threshr import Crawl

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Each takes minutes, and much of that is waiting. Begun last, they would run on after the other workers are done.
_RUN_FIRST = ("test_life.py", "test_airflow.py", "test_dask.py")


def pytest_addoption(parser):
    parser.addoption("--fast", action="store_true", help="skip each test that needs the fixture `slow`")


def pytest_collection_modifyitems(items):
    """Then the files with the most tests, so that the last ones are short. scripts/check has xdist keep this order."""
    sizes = Counter(item.path for item in items)
    items.sort(key=lambda item: (item.path.name not in _RUN_FIRST, -sizes[item.path], item.path))


@pytest.fixture(scope="session")
def slow(request):
    """Each fixture for a crawl, a server or another program asks for this, so `scripts/check fast` skips its tests."""
    if request.config.getoption("--fast"):
        pytest.skip("slow")


@pytest.fixture
def secret_variable(monkeypatch, tmp_path):
    """Put a credential in a variable, and return its name. Sessions are kept out of the user's own cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def put(name, value):
        monkeypatch.setenv(name, value)
        return name

    return put


@pytest.fixture
def serve(slow):
    sites = []

    def start(pages, **options):
        sites.append(Site(pages, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.stop()


@pytest.fixture
def new_crawl(slow, tmp_path):
    """Create a crawl with no delay. A setting is a keyword: fetch__delay=1."""
    numbers = itertools.count()

    def create(*seeds, settings=None, **keywords):
        chosen = {"fetch.delay": 0} | {key.replace("__", "."): value for key, value in keywords.items()}
        urls = [seed.url() if isinstance(seed, Site) else seed for seed in seeds]
        return Crawl.create(tmp_path / f"crawl{next(numbers)}", urls, settings=chosen | (settings or {}))

    return create


@pytest.fixture
def crawled(new_crawl):
    def run(*seeds, **options):
        crawl = new_crawl(*seeds, **options)
        crawl.run()
        return crawl

    return run
