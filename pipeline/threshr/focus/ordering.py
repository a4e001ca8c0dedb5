"""Steer a focused crawl: within each update, and between rounds when the focus or the marks have changed."""

import zlib
from dataclasses import dataclass
from typing import Any, NamedTuple

from threshr.execution.workspace import Workspace, fingerprint
from threshr.focus.marks import read_marks
from threshr.focus.taxonomy import Taxonomy, examples_of, file_text
from threshr.frontier.seeds import add_known_urls, add_seeds
from threshr.frontier.url_filters import seeds_of
from threshr.store.commits import PendingCommit
from threshr.store.schemas import STATE
from threshr.store.sql_files import Relation
from threshr.store.tables import Tables
from threshr.urls.seeds import Seed

# One step's work is bounded. Pages outside it keep their classes, and their links their priorities.
MAX_NEW_PAGES, MAX_OLD_PAGES, MAX_LINKS_PER_PAGE = 2000, 1500, 500
TEMPLATE_LINK_WEIGHT = 0.3
SOFT_STEPS = 4  # how far a soft language focus counts the pages since the last one in the language
BACKLINKS_PER_PAGE, BACKLINKS_PER_LAYER = 10, 100
_CLASSIFICATIONS = {"url": "text", "relevance": "double", "on_topic": "boolean", "topic": "text"}
_CLASSIFICATIONS |= {"layer": "integer", "hub": "double"}


@dataclass(frozen=True)
class FocusInputs:
    """All that the user has said about the focus, read at one moment."""

    taxonomy: Taxonomy
    marks: dict[str, bool]
    fingerprint: str

    @classmethod
    def read(cls, workspace: Workspace) -> "FocusInputs":
        taxonomy, marks = examples_of(workspace.settings, workspace.folder.user_file), read_marks(workspace.folder)
        files = [(file.name, zlib.crc32(file.read_bytes()), topic) for file, topic in taxonomy.files.items()]
        return cls(taxonomy, marks, fingerprint(workspace.settings.focus, taxonomy.good, taxonomy.urls, files, marks))


class _Learnt(NamedTuple):
    classifications: list[Any]
    link_priorities: list[Any]
    terms: list[Any]


def apply_focus_changes(workspace: Workspace) -> None:
    """Seed the examples, retrain, and reorder the frontier."""
    inputs = FocusInputs.read(workspace)
    _seed_examples(workspace, inputs.taxonomy)
    with workspace.tables() as tables:
        commit = PendingCommit(tables)
        steer(workspace, tables, commit, inputs, tables.keep(tables["redirect_targets"]))
        commit.finish("focus", focus=inputs.fingerprint)


def steer(
    workspace: Workspace, tables: Tables, commit: PendingCommit, inputs: FocusInputs, redirects: Relation
) -> None:
    """Classify the pages of the pending commit, and give its unfetched URLs their priorities."""
    focus, taxonomy = workspace.settings.focus, inputs.taxonomy
    examples = [(url, topic, taxonomy.is_good(topic)) for url, topic in taxonomy.urls.items()]
    hard_language = bool(focus.language) and focus.mode != "soft"
    tables = tables.given(
        known_urls=commit.read("crawldb"),
        stored_documents=commit.read("documents"),
        focus_parses=commit.read("parses"),
        focus_outlinks=commit.read("outlinks"),
        focus_redirects=redirects,
        focus_examples=tables.put({"url": "text", "topic": "text", "is_good": "boolean"}, examples),
        focus_marks=tables.put({"url": "text", "mark": "boolean"}, inputs.marks.items()),
        commit=commit.number,
        language=focus.language.lower(),
        has_topic=focus.has_topic,
        hard_language=hard_language,
        hard_topic=focus.has_topic and focus.mode == "hard",
        distance=focus.distance,
        farthest=focus.distance if hard_language or focus.has_topic else SOFT_STEPS,
    )
    learnt = _learn(workspace, tables, taxonomy) if focus.has_topic else _Learnt([], [], [])
    tables = tables.given(
        classifications=tables.put(_CLASSIFICATIONS, learnt.classifications),
        link_priorities=tables.put({"url": "text", "promise": "double"}, learnt.link_priorities),
    )
    commit.replace("focus_pages", tables["next_focus_pages"])
    commit.replace("focus_weights", tables.put(STATE["focus_weights"], learnt.terms))
    commit.replace("crawldb", tables["focused_urls"])


def _learn(workspace: Workspace, tables: Tables, taxonomy: Taxonomy) -> _Learnt:
    # Imported late: a language focus needs no scikit-learn.
    from threshr.focus import steering
    from threshr.focus.context_graph import NO_LAYER
    from threshr.focus.vectors import MAX_CHARS

    tables = tables.given(round=tables.commit.rounds, max_new=MAX_NEW_PAGES, max_old=MAX_OLD_PAGES)
    texts = tables.run("focus/training_texts", chars=MAX_CHARS).fetchall()
    links = tables.run(
        "focus/training_links", template_weight=TEMPLATE_LINK_WEIGHT, max_links=MAX_LINKS_PER_PAGE
    ).fetchall()
    settings = workspace.settings
    files = [steering.Page(str(file), *file_text(file, settings), topic) for file, topic in taxonomy.files.items()]
    pages = list(map(steering.Page._make, texts))
    result = steering.steer(
        pages + files,
        list(map(steering.Link._make, links)),
        taxonomy,
        settings.focus.context_layers,
        settings.focus.threshold,
    )
    if result is None:
        return _Learnt([], [], [])
    classes = result.classifications
    layers = [None if layer == NO_LAYER else layer for layer in result.layers.tolist()]
    columns = (classes.relevance.tolist(), classes.on_topic.tolist(), classes.topics, layers, result.hubs.tolist())
    return _Learnt(
        list(zip(result.urls[: len(pages)], *columns, strict=False)),
        list(zip(result.urls, result.link_priority.tolist(), strict=True)),
        list(result.terms.items()),
    )


def _seed_examples(workspace: Workspace, taxonomy: Taxonomy) -> None:
    with workspace.tables() as tables:
        if not (missing := sorted(taxonomy.urls.keys() - set(seeds_of(tables)))):
            return
        context = _context_of(workspace, [url for url in missing if taxonomy.is_good(taxonomy.urls[url])])
        add_seeds(workspace, tables, [Seed(url) for url in missing])
    if context:
        add_known_urls(workspace, context)


def _context_of(workspace: Workspace, targets: list[str]) -> list[str]:
    """The pages that a backlink provider places before the targets, layer by layer."""
    settings, layer = workspace.settings, targets
    if not (settings.focus.context_layers and settings.focus.backlinks_url):
        return []
    from threshr.focus.providers import Providers

    found: list[str] = []
    providers = Providers(settings)
    for _ in range(settings.focus.context_layers):
        parents = [
            url for child in layer[:BACKLINKS_PER_LAYER] for url in providers.backlinks(child, BACKLINKS_PER_PAGE)
        ]
        layer = [url for url in dict.fromkeys(parents) if url not in found + targets][:BACKLINKS_PER_LAYER]
        found += layer
    return found
