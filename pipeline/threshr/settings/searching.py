"""Settings of the index and of ranking."""

from typing import Annotated

from msgspec import Meta

from threshr.settings.section import Section


class IndexSettings(Section, frozen=True):
    backend: Annotated[str, Meta(description="`embedded`, `opensearch` or an extension's name.")] = "embedded"
    url: Annotated[str, Meta(description="OpenSearch's address.")] = "http://127.0.0.1:9200"
    name: Annotated[str, Meta(description="The alias that OpenSearch serves the pages under.")] = "threshr"
    boost_tolerance: Annotated[
        float, Meta(ge=0, description="A boost is sent again once it has moved by more than this share.")
    ] = 0.05


class SearchSettings(Section, frozen=True):
    pass
