"""Keep secrets out of files that are packed or encoded, and so show them only once they are read.

It is done before the file is stored, since nothing knows a session's secrets afterwards.
"""

import json
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import msgspec

from threshr.documents.reading import READERS, read_document
from threshr.documents.sniffing import sniff_type
from threshr.fetching.secrets import Secrets
from threshr.output.markdown import to_markdown
from threshr.records.documents import Block, Document
from threshr.records.fetching import Response, rehash
from threshr.settings import Settings
from threshr.urls.normalise import Normaliser

_READER = ThreadPoolExecutor(1, "threshr-files")  # each thread that converts keeps a process of its own


def withhold_from_file(response: Response, secrets: Secrets, settings: Settings) -> None:
    """If the file repeats a secret, its text as Markdown takes its place. Gzipped markup or text is only unpacked."""
    body, content_type = response.body or b"", response.header("content-type") or ""
    if (packing := sniff_type(response.url, body, content_type)) in (*READERS, "csv", "markdown"):
        return
    resolve = Normaliser().resolve
    document = _READER.submit(
        read_document, response.url, body, content_type, settings, resolve, response.headers, with_marks=True
    ).result()
    said = " ".join([msgspec.json.encode(document, enc_hook=str).decode(), *(block.text for block in document.blocks)])
    if secrets.withheld(said) == said:
        return
    response.headers = [(name, value) for name, value in response.headers if name.lower() != "content-type"]
    if packing == "gzip" and document.type in READERS:
        response.body = zlib.decompress(body, wbits=31)
    else:
        response.headers.append(("Content-Type", "text/markdown; charset=utf-8"))
        response.body = _as_markdown(document, secrets).encode(errors="replace")
    response.detail = "it repeats a secret, so its text is stored in its place"
    rehash(response)


def _as_markdown(document: Document, secrets: Secrets) -> str:
    def without_secrets(block: Block) -> Block:
        text = secrets.withheld(block.text)  # before marks can come between a secret's letters
        return block if text == block.text else msgspec.structs.replace(block, text=text, spans=())

    document = replace(document, blocks=list(map(without_secrets, document.blocks)))
    about = {"title": document.title, "author": document.fields.get("author"), "date": document.fields.get("published")}
    front_matter = json.dumps({name: value for name, value in about.items() if value}, ensure_ascii=False)
    return f"---\n{front_matter}\n---\n\n{to_markdown(document, document.blocks)}"
