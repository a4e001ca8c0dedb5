"""Settings of reading documents and of taking their template out."""

from typing import Annotated, Literal

from msgspec import Meta

from threshr.settings.section import Section


class ParseSettings(Section, frozen=True):
    chunker: Annotated[str, Meta(description="The extension that cuts HTML into blocks.")] = "blocks"
    skip_tags: Annotated[tuple[str, ...], Meta(description="Elements whose text and links are ignored.")] = ()


class NoiseSettings(Section, frozen=True):
    mode: Annotated[Literal["site", "ratio", "page", "off"], Meta(description="How the template is found.")] = "site"
    min_pages: Annotated[int, Meta(ge=2, description="A host with fewer distinct pages is cleaned page by page.")] = 5
    sample_size: Annotated[int, Meta(ge=2, le=10_000, description="Pages of a host to learn from.")] = 200
    text_ratio: Annotated[float, Meta(ge=0, le=1, description="`ratio`: text on more of the pages is noise.")] = 0.7
    url_ratio: Annotated[float, Meta(ge=0, le=1, description="`ratio`: a link on more of the pages is noise.")] = 0.7
    min_score: Annotated[
        float, Meta(ge=0, le=1, description="Page mode: a block that scores less is kept only on trafilatura's word.")
    ] = 0.5
