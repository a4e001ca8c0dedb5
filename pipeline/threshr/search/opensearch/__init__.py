"""The OpenSearch back end: one index behind an alias, and a stored search template for applications."""

from threshr.search.opensearch.reading import OpenSearchReader
from threshr.search.opensearch.template import WriterWithTemplate


class OpenSearchBackend(OpenSearchReader, WriterWithTemplate):
    """Reads and writes an OpenSearch index. It connects at the first call."""
