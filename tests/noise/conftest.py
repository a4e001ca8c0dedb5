import pytest

from templated import DB, read
from threshr.noise import learn
from threshr.pages.process import PageProcessor
from threshr.settings import NoiseSettings, Settings
from threshr.store.folder import CrawlFolder


@pytest.fixture
def site(tmp_path):
    """Learn from pages, given by path, and process each."""

    def process(pages, **noise):
        settings, documents = Settings(noise=NoiseSettings(**noise)), read(pages)
        model = learn(documents.values(), settings.noise, None, DB)
        processor = PageProcessor(CrawlFolder(tmp_path), settings)
        return {path: processor.page(document, model) for path, document in documents.items()}

    return process
