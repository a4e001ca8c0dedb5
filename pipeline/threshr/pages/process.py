"""The one path from a response to a page: read it, take its template out, and describe what is left."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache

import msgspec

from threshr import noise
from threshr.documents import read_document
from threshr.documents.source import logged_error
from threshr.errors import ThreshrError
from threshr.noise.model import Habits
from threshr.outline.language import language_of
from threshr.pages.added import ADDED_TYPE, added_document
from threshr.pages.cache import PageCache
from threshr.pages.entries import Entries, entries_of
from threshr.pages.fields import chosen_fields, listing_fields, stated_fields
from threshr.pages.fingerprints import own_fingerprint
from threshr.pages.kinds import kind_of
from threshr.pages.links import outlinks_of
from threshr.pages.preference import demerits_of
from threshr.pages.problems import overruled, problem_of
from threshr.pages.rules import rules_for
from threshr.pages.sentences import sentences_of
from threshr.pages.shown import Shown
from threshr.pages.signatures import signatures, text_hash
from threshr.pages.tables import TOO_MANY_CELLS, add_tables, indexed_cells
from threshr.records.documents import Document
from threshr.records.headers import Headers
from threshr.records.pages import Outlink, Parse, ParsedPage
from threshr.settings import NoiseSettings, Settings
from threshr.store.batches import RowAddress, RowReader
from threshr.store.folder import CrawlFolder
from threshr.urls.normalise import Normaliser, host_of


@dataclass(frozen=True)
class Page:
    document: Document
    cleaned: noise.Cleaned
    parsed: ParsedPage
    model: noise.NoiseModel | None
    settings: Settings  # those that it was cleaned under
    origins: dict[str, str]  # where its title and fields came from
    entries: Entries
    offer: str

    def outlinks(self) -> list[Outlink]:
        return outlinks_of(self.document, self.cleaned.link_is_content, self.settings)

    def to_store(self) -> Parse:
        is_compared = self.parsed.host and self.parsed.problem in (None, "soft_404")
        sentences = (
            sentences_of(self.document, self.cleaned, self.entries, self.parsed.title, self.offer)
            if is_compared
            else []
        )
        return Parse(self.parsed, self.outlinks(), sentences)

    def verdicts(self) -> list[noise.BlockVerdict]:
        """Why each block was kept or dropped."""
        return noise.explain(self.document, self.model, self.settings.noise)


class PageProcessor:
    """One bad page costs only itself: an exception is logged, and kept in the page's `error`."""

    def __init__(
        self, folder: CrawlFolder, settings: Settings, cache: PageCache | None = None, *, with_marks: bool = False
    ) -> None:
        """Only a round's tasks have a `cache`, since it writes to the crawl's folder."""
        self._settings, self._with_marks = settings, with_marks
        self._cache = cache
        self._rows = RowReader(folder, ["url", "http_version", "headers", "body", "rendered", "styles"])
        self._normaliser = Normaliser(settings.scope.rewrite)
        self._template = lru_cache(maxsize=None)(noise.NoiseModel.from_json)

    def stored_parse(self, address: RowAddress, model: str | None, metadata: Mapping[str, str]) -> Parse:
        """`model` is the host's template as JSON."""
        if self._cache and not metadata and (parse := self._cache.parse(address, model)):
            return parse
        return self.stored_page(address, self._template(model) if model else None, metadata).to_store()

    def stored_page(
        self, address: RowAddress, model: noise.NoiseModel | None, metadata: Mapping[str, str] | None = None
    ) -> Page:
        needs_markup = model is None or self._settings.noise.mode == "page"
        return self.page(self.stored_document(address, with_markup=needs_markup), model, metadata)

    def stored_document(self, address: RowAddress, *, with_markup: bool = True) -> Document:
        if self._cache is None:
            return self.read(address)
        document = self._cache.document(address)
        if document is None or (with_markup and document.type == "html"):
            document = self.read(address)
            self._cache.remember(address, document)
        return document

    def read(self, address: RowAddress, *, with_elements: bool = False) -> Document:
        """From the stored body, whatever the cache holds."""
        row = self._rows.read(address)
        headers = [(header["name"], header["value"]) for header in row["headers"]]
        if row["rendered"] is not None:
            headers.insert(0, ("Content-Type", "text/html; charset=utf-8"))
        body = row["body"] if row["rendered"] is None else row["rendered"]
        was_fetched, was_rendered = row["http_version"] is not None, row["rendered"] is not None
        return self.document(
            row["url"],
            body,
            headers,
            was_fetched=was_fetched,
            was_rendered=was_rendered,
            styles=row["styles"],
            with_elements=with_elements,
        )

    def document(
        self,
        url: str,
        body: bytes,
        headers: Headers,
        *,
        was_fetched: bool = True,
        was_rendered: bool = False,
        styles: str | None = None,
        with_elements: bool = False,
    ) -> Document:
        resolve = self._normaliser.resolve_route if was_rendered else self._normaliser.resolve
        content_type = next((value for name, value in headers if name.lower() == "content-type"), "")
        try:
            if content_type == ADDED_TYPE and not was_fetched:
                return added_document(url, body)
            read = read_document(
                url,
                body,
                content_type,
                self._settings,
                resolve,
                headers,
                with_marks=self._with_marks,
                styles=styles,
                with_elements=with_elements,
            )
            return overruled(read, self._settings)
        except (ThreshrError, MemoryError):
            raise
        except Exception as error:
            return Document(url, problem="unreadable", error=logged_error("reader", url, error))

    def cleaned(self, document: Document, model: noise.NoiseModel | None) -> noise.Cleaned:
        """Without the rest of a parse, which loads the language model and copies the text several times."""
        try:
            return noise.clean(document, model, self._settings.noise)
        except Exception:  # `page` meets the same error, logs it, and keeps the text
            page = self.page(document, model)
            return replace(page.cleaned, failure=page.parsed.error or "")

    def page(
        self, document: Document, model: noise.NoiseModel | None, metadata: Mapping[str, str] | None = None
    ) -> Page:
        """A seed's `metadata` overrides the document's own fields."""
        try:
            return _page(document, model, self._settings, metadata or {}, document.error)
        except (ThreshrError, MemoryError):
            raise
        except Exception as error:
            failure = logged_error("cleaner", document.url, error)
        uncleaned = msgspec.structs.replace(self._settings, noise=NoiseSettings(mode="off"))
        try:
            return _page(document, None, uncleaned, metadata or {}, failure)  # when in doubt, keep the text
        except (ThreshrError, MemoryError):
            raise
        except Exception as error:
            unreadable = Document(document.url, type=document.type, problem="unreadable")
            return _page(unreadable, None, uncleaned, {}, logged_error("reader", document.url, error))


def _page(
    document: Document,
    model: noise.NoiseModel | None,
    settings: Settings,
    metadata: Mapping[str, str],
    error: str,
) -> Page:
    cleaned = noise.clean(document, model, settings.noise)
    habits = model.habits if model else Habits()
    language = language_of(cleaned.text, document.declared_language, document.charset, habits.language) or None
    hashes, entries = signatures(cleaned.text, document.url), entries_of(cleaned)
    host, rules = host_of(document.url), rules_for(document.url, settings)
    page_kind = kind_of(document, cleaned, entries, rules)
    fields, named, declared = stated_fields(document), cleaned.outline.title, document.declared_language
    shown = Shown(cleaned, declared if not language or declared.lower().startswith(language) else language, habits)
    finds_fields = (
        document.type in ("html", "text") and page_kind == "content" and "structured-data" in settings.parse.processors
    )
    if finds_fields:
        fields = chosen_fields(shown, model.constants if model else (), is_alone=model is None)
    elif page_kind == "listing":
        fields = listing_fields(document)
    if document.ruled_title:
        fields.values["title"], selector = document.ruled_title
        fields.origins["title"] = f"the host's title selector {selector}"
    fields.values |= metadata
    fields.origins = {"title": named.origin} | fields.origins | dict.fromkeys(metadata, "its seed's metadata")
    title = str(fields.values.pop("title", None) or named.text)
    tables = add_tables(shown, title, fields, model, settings, finds_facts=finds_fields)
    fields_json = json.dumps(fields.values, ensure_ascii=False, sort_keys=True, default=str)
    expiry = document.fields.get("unavailable_after")
    offer = " ".join(str(fields.values[name]) for name in ("price", "sku") if name in fields.values)
    has_title_apart = document.type == "html" and not cleaned.headings and title not in cleaned.text
    parsed = ParsedPage(
        url=document.url,
        host=host,
        kind=document.kind,
        type=document.type,
        problem=problem_of(document, cleaned, document.title or title, rules)
        or ("utility" if page_kind == "utility" else None),
        title=title,
        text=cleaned.text,
        excluded_text=cleaned.excluded_text,
        headings=cleaned.headings,
        language=language,
        charset=document.charset,
        fields=fields_json,
        link_share=cleaned.link_share,
        canonical=document.canonical,
        depends_on=sorted(tables.keys.union(cleaned.depends_on)) if model else cleaned.depends_on,
        text_hash=hashes.text_hash,
        sketch=hashes.simhash,
        skeleton=hashes.hash_without_digits,
        # Without excluded_text, so that a clock in the footer is no change.
        content_hash=text_hash(
            "\0".join([title, cleaned.text, fields_json, indexed_cells(tables), str(language), *cleaned.headings])
        ),
        page_kind=page_kind,
        is_kind_ruled=bool(rules.kinds or rules.keep),
        demerits=demerits_of(document, language),
        copy_hash=text_hash(f"{title if has_title_apart else ''} {offer} {hashes.text_hash}"),
        text_length=len(cleaned.text),
        expires_at=_moment(expiry) if isinstance(expiry, str) else None,
        error=error or cleaned.failure or None,
        structure=msgspec.json.encode(cleaned.structure).decode(),
        truncated=str(document.fields.get("truncated") or TOO_MANY_CELLS * tables.is_cut) or None,
        cells=tables.cells,
        matched_rules=[*document.matched_rules, *rules.keys],
        own_settings=own_fingerprint(settings, host, rules),
    )
    return Page(document, cleaned, parsed, model, settings, fields.origins, entries, offer)


def _moment(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None  # a field of that name that is the user's own
