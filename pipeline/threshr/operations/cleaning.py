"""Clean a page without the rest of a parse, which loads the language model and copies the text several times."""

from dataclasses import replace

from threshr.noise import Cleaned, NoiseModel, clean
from threshr.pages.process import PageProcessor
from threshr.records.documents import Document
from threshr.settings import Settings


def cleaned_page(processor: PageProcessor, document: Document, model: NoiseModel | None, settings: Settings) -> Cleaned:
    try:
        return clean(document, model, settings.noise)
    except Exception:  # the processor meets the same error, logs it, and keeps the text as a parse does
        page = processor.page(document, model)
        return replace(page.cleaned, failure=page.parsed.error or "")
