"""Settings for parsing documents and removing their template."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from threshr.settings.section import BadSetting, Section

FieldType = Literal["auto", "text", "number", "integer", "boolean", "date", "markup"]
_JSON_PATH = r"[\w@:-]+(?:\.[\w@:-]+)*"
_TYPE_NAMES = (
    "html text markdown xml sitemap feed pdf doc docx xls xlsx ppt pptx odt ods odp rtf epub csv eml msg zip tar"
)


def _check_regex(key: str, pattern: str) -> None:
    import regex

    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise BadSetting(key, f'"{pattern}" is not a valid regex: {error}.', "correct it.", pattern) from None


class FieldRule(Section, frozen=True):
    name: str
    xpath: str = ""
    css: str = ""
    attribute: str = ""
    type: FieldType = "auto"
    decimal: Literal[".", ","] = "."
    multiple: bool = False
    url: str = ""
    fragment: str = ""
    json_ld: str = ""

    @property
    def written(self) -> str:
        return self.xpath or self.css or self.json_ld

    def as_xpath(self) -> str:
        from cssselect import GenericTranslator

        return self.xpath or GenericTranslator().css_to_xpath(self.css)

    def __post_init__(self) -> None:
        from cssselect import SelectorError
        from lxml import etree

        if not re.fullmatch(r"[a-z][a-z0-9_]{0,63}", self.name) or self.name in ("host", "site", "lang", "type"):
            fix = "use lower-case letters, digits and _, and not host, site, lang or type."
            raise BadSetting("fields", f'"{self.name}" cannot name a field.', fix, self.name)
        if bool(self.xpath) + bool(self.css) + bool(self.json_ld) != 1:
            raise BadSetting("fields", f'"{self.name}" needs xpath, css or json_ld.', "give one of them.", self.name)
        if self.json_ld and (self.fragment or self.attribute or not re.fullmatch(_JSON_PATH, self.json_ld)):
            fix = "write names with dots between them, as in Product.offers.price, with no fragment or attribute."
            raise BadSetting("fields", f'"{self.json_ld}" cannot be used as a path in JSON-LD.', fix, self.json_ld)
        try:
            etree.XPath("." if self.json_ld else self.as_xpath())(etree.Element("page"))
        except (etree.XPathError, SelectorError, ValueError, RecursionError) as error:
            fix = "write XPath 1.0 without namespace prefixes, or a CSS selector."
            raise BadSetting("fields", f'"{self.written}" cannot be used: {error}.', fix, self.written) from None
        if self.url:
            _check_regex("fields", self.url)


class ParseSettings(Section, frozen=True):
    processors: Annotated[tuple[str, ...], Meta(description="The document processors to run, in order.")] = (
        "detect",
        "read",
        "structured-data",
        "fields",
    )
    chunker: Annotated[str, Meta(description="The extension that cuts HTML into blocks.")] = "blocks"
    skip_tags: Annotated[tuple[str, ...], Meta(description="Elements whose text and links are ignored.")] = ()
    types: Annotated[
        tuple[tuple[str, str], ...], Meta(description="`[regex, type]` pairs that set the type of matching URLs.")
    ] = ()
    fields: Annotated[tuple[FieldRule, ...], Meta(description="Rules for custom fields, each `[[parse.fields]]`.")] = ()
    part_fields: Annotated[
        tuple[str, ...], Meta(description="What an attachment or an archive's file gives: text, links or any field.")
    ] = ("text",)
    convert_seconds: Annotated[
        float, Meta(gt=0, le=3600, description="The longest that one file, with all its parts, may take to convert.")
    ] = 60
    convert_megabytes: Annotated[int, Meta(ge=64, le=2**20, description="The most memory for a converter.")] = 2048
    tika_url: Annotated[str, Meta(description="An Apache Tika server, for formats that threshr cannot read.")] = ""

    def __post_init__(self) -> None:
        if "read" not in self.processors:
            raise BadSetting("processors", 'lacks "read", so no page would have text.', "keep detect and read first.")
        if self.tika_url and not self.tika_url.startswith(("http://", "https://")):
            raise BadSetting("tika_url", "not an http or https address.", "write it as http://localhost:9998.")
        for pattern, name in self.types:
            _check_regex("types", pattern)
            if name not in _TYPE_NAMES.split():
                raise BadSetting("types", f'there is no type "{name}".', f"use one of: {_TYPE_NAMES}.", name)


class NoiseSettings(Section, frozen=True):
    mode: Annotated[Literal["site", "ratio", "page", "off"], Meta(description="How the template is found.")] = "site"
    min_pages: Annotated[int, Meta(ge=2, description="A host with fewer distinct pages is cleaned page by page.")] = 5
    sample_size: Annotated[int, Meta(ge=2, le=10_000, description="Pages of a host to learn from.")] = 200
    text_ratio: Annotated[float, Meta(ge=0, le=1, description="`ratio`: text on more of the pages is noise.")] = 0.7
    url_ratio: Annotated[float, Meta(ge=0, le=1, description="`ratio`: a link on more of the pages is noise.")] = 0.7
    min_score: Annotated[
        float, Meta(ge=0, le=1, description="Page mode: a block that is this likely to be content always stays.")
    ] = 0.5
    comments: Annotated[bool, Meta(description="Keep readers' comments. A forum's posts stay either way.")] = True
