"""Settings of the index and of ranking."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from threshr.settings.section import BadSetting, Section

BoostMode = Literal["saturate", "multiply", "off"]


class IndexSettings(Section, frozen=True):
    backend: Annotated[str, Meta(description="`embedded`, `opensearch` or an extension's name.")] = "embedded"
    url: Annotated[str, Meta(description="OpenSearch's address; `https://` turns TLS on.")] = "http://127.0.0.1:9200"
    name: Annotated[str, Meta(description="The alias that OpenSearch serves the pages under.")] = "threshr"
    take_over: Annotated[bool, Meta(description="Replace the index of another crawl that has this name.")] = False
    shards: Annotated[
        int, Meta(ge=1, le=1024, description="OpenSearch's primary shards. A change applies at the next `reindex`.")
    ] = 1
    replicas: Annotated[
        int, Meta(ge=0, le=32, description="Copies of each shard, as far as the cluster has nodes for them.")
    ] = 1
    ca_bundle: Annotated[str, Meta(description="PEM file of the certificate authorities to trust for OpenSearch.")] = ""
    aws_region: Annotated[
        str,
        Meta(
            pattern=r"^[a-z0-9-]*$",
            description="Sign requests for this AWS region. Amazon's own addresses name theirs.",
        ),
    ] = ""
    timeout: Annotated[float, Meta(gt=0, le=3600, description="Seconds that OpenSearch may take to answer.")] = 60
    retries: Annotated[
        int, Meta(ge=0, le=10, description="Tries after a 429, each waiting twice as long, from half a second.")
    ] = 5
    boost_tolerance: Annotated[
        float, Meta(ge=0, description="A boost is sent again once it has moved by more than this share.")
    ] = 0.05

    def __post_init__(self) -> None:
        if "@" in self.url:
            fix = "set THRESHR_OPENSEARCH_USER and THRESHR_OPENSEARCH_PASSWORD in the environment instead."
            raise BadSetting("url", "it holds credentials, and settings are stored with the crawl.", fix)
        address = re.fullmatch(r"https?://(?:[\w.-]+|\[[\da-fA-F:]+\])(?::(\d{1,5}))?(?:/[^\s?#]*)?", self.url)
        if not address or int(address[1] or 0) > 65535:
            raise BadSetting("url", "not an http or https address.", "write it as http://localhost:9200.")
        if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,199}", self.name):
            fix = "use up to 200 lower-case letters, digits, dots, dashes and underscores."
            raise BadSetting("name", f'OpenSearch takes no index called "{self.name}".', fix)


class SearchSettings(Section, frozen=True):
    model: Annotated[
        Literal["bm25", "bim"], Meta(description="`bm25` over fields, or the Binary Independence Model.")
    ] = "bm25"
    boost: Annotated[BoostMode, Meta(description="How a page's stored boost affects its rank.")] = "saturate"
    excluded_weight: Annotated[
        float, Meta(ge=0, le=1, description="The weight of a quoted phrase that only the template has; 0 finds none.")
    ] = 0.02
    pseudo_feedback: Annotated[
        int, Meta(ge=0, le=50, description="Take this many top results as relevant, and search again.")
    ] = 0
    expansion_terms: Annotated[int, Meta(ge=0, le=100, description="Words that feedback adds to a query.")] = 20
    diverse: Annotated[bool, Meta(description="Pick each next result as if those above it were not relevant.")] = False
    profile: Annotated[str, Meta(description="The profile that personalises the ranking; empty for none.")] = ""
    synonyms: Annotated[
        str, Meta(description="A synonym file in Solr's format, as a path from the crawl's folder.")
    ] = ""
    semantic: Annotated[
        bool, Meta(description="Embed passages, and search by meaning as well as by words. Needs the extra `semantic`.")
    ] = False
    embedder: Annotated[str, Meta(description="`onnx` or an extension's name.")] = "onnx"
    embedding_model: Annotated[
        str,
        Meta(
            min_length=1,
            description="A model's name on the Hugging Face Hub, perhaps with `@commit`, or its folder's full path.",
        ),
    ] = "Xenova/all-MiniLM-L6-v2"
    embedding_tokens: Annotated[
        int, Meta(ge=16, le=512, description="The most tokens of a passage that `onnx` reads. Time grows in step.")
    ] = 48
    embedding_pooling: Annotated[
        Literal["auto", "mean", "cls", "lasttoken", "max"],
        Meta(description="How the model's tokens become one vector; `auto` is as its own files say."),
    ] = "auto"
    query_prefix: Annotated[str, Meta(description="The text before a query; `auto` is the model's prompt.")] = "auto"
    passage_prefix: Annotated[str, Meta(description="The same, before a passage.")] = "auto"
    semantic_weight: Annotated[
        float, Meta(ge=0, lt=1, description="The weight of meaning in the rank for a question; words get the rest.")
    ] = 0.6
    min_similarity: Annotated[
        float, Meta(ge=-1, le=1, description="The cosine that makes a page a result though no word of it matches.")
    ] = 0.25
