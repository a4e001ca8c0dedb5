"""What the next run would do under the present settings, before it fetches anything. Nothing is written.

It goes the way of a catch-up round, in memory: the same learning, the same parse and the same models in sql/update/.
"""

from itertools import accumulate
from typing import Any

from threshr.execution.workspace import Workspace
from threshr.frontier.url_filters import with_filters_applied
from threshr.operations.preview.effects import effects_of
from threshr.output.wording import counted
from threshr.pages.fingerprints import own_fingerprint
from threshr.pages.process import PageProcessor
from threshr.pages.rules import UrlRules, rules_for
from threshr.records.previews import Preview
from threshr.rounds.changes import filters_changed
from threshr.rounds.checks import check_settings
from threshr.rounds.detect_noise import host_samples, with_learnt_models, with_samples
from threshr.rounds.learning_tasks import LearnTask, LearntModel, SampleReader, learn_hosts
from threshr.rounds.parse import models_for, parse_item, work_list
from threshr.settings import Settings
from threshr.store.schemas import SEGMENT
from threshr.store.shards import opened
from threshr.store.sql_files import Relation, filtered, literal, no_rows, union
from threshr.store.tables import Tables

MAX_PAGES = 2000  # that are read. About as many again may be read to learn templates
JUDGED_PER_READ = 10  # unchanged pages that may be compared again, which is far quicker than reading them
_BATCH_PAGES = 200


def preview_filters(workspace: Workspace) -> list[dict[str, Any]]:
    """What the present scope and filters would change, URL by URL."""
    check_settings(workspace.folder, workspace.settings)
    with workspace.reading() as tables:
        return with_filters_applied(workspace, tables).rows("filters/effects")


def preview(workspace: Workspace, max_pages: int = MAX_PAGES, first_url: str = "") -> Preview:
    """Past `max_pages` it reads a sample, which has `first_url` in it."""
    check_settings(workspace.folder, workspace.settings)
    with workspace.reading() as crawl:
        urls, known = [], crawl["crawldb"]
        if has_other_filters := filters_changed(workspace, crawl.commit):
            refiltered = with_filters_applied(workspace, crawl)
            urls, known = refiltered.rows("filters/effects"), refiltered.keep(refiltered["refiltered_urls"])
        tables = _catching_up(workspace, crawl.given(crawldb=known))
        if not (has_other_filters or tables.has_rows("outdated_pages")):
            return Preview(urls)
        tables, notes = _with_templates(workspace, tables, max_pages)
        tables = tables.given(max_rows=max_pages, first_url=first_url)
        touched, read = tables.count("reached_pages"), tables.count("reached_pages", "is_read")
        neighbours = tables.count("neighbour_pages")
        judges_neighbours = neighbours <= JUDGED_PER_READ * max_pages
        tables = _with_parses(workspace, tables.given(judges_neighbours=judges_neighbours))
        effects = effects_of(tables, touched / max(read, 1))
    if read < touched:
        notes.insert(0, f"The figures are estimates: {read:,} of the {touched:,} pages that may change were read.")
    if not judges_neighbours:
        notes.append(f"The next run also compares {neighbours:,} unchanged pages again, which may change a few kinds.")
    if admitted := sum(row["effect"] == "admitted" for row in urls):
        notes.append(f"Of the {counted(admitted, 'admitted URL')}, only those with a stored page could be judged.")
    return Preview(urls, effects, touched, read, notes)


def _catching_up(workspace: Workspace, crawl: Tables) -> Tables:
    """The scope of a round that has fetched nothing, with the `touched_pages`: those whose own settings differ."""
    tables = opened(crawl, crawl.shards).given(
        round=crawl.commit.rounds + 1,
        segment=crawl.commit.last_segment + 1,
        as_of=workspace.clock(),
        is_catch_up=True,
        round_responses=crawl.scan("responses", ()),
    )
    return tables.given(touched_pages=_touched_pages(tables, workspace.settings))


def _touched_pages(tables: Tables, settings: Settings) -> Relation:
    fingerprints: dict[tuple[str, UrlRules], str] = {}

    def fingerprint(url: str, host: str) -> str:
        if (key := (host, rules_for(url, settings))) not in fingerprints:
            fingerprints[key] = own_fingerprint(settings, *key)
        return fingerprints[key]

    outdated = tables.stream("outdated_pages", "url, host, own_settings, is_doubted")
    touched = (
        (url, host) for url, host, stored, is_doubted in outdated if is_doubted or stored != fingerprint(url, host)
    )
    return tables.put({"url": "text", "host": "text"}, touched)


def _with_templates(workspace: Workspace, tables: Tables, max_pages: int) -> tuple[Tables, list[str]]:
    """Learn the touched hosts again, as far as the limit allows. The others keep their templates."""
    tables = with_samples(tables, may_catch_up=True, is_out_of_time=False)
    hosts = tables.rows("preview/hosts_to_preview")
    touched = [one for one in hosts if one["is_touched"]]
    pages_before = accumulate((one["sample_size"] for one in touched), initial=0)
    previous = {
        one["host"]: one["model"] for one, pages in zip(touched, pages_before, strict=False) if pages < max_pages
    }
    wanted = filtered(tables["pages_to_learn_from"], f"list_contains({literal(list(previous))}::text[], host)")
    samples, keeps_names = host_samples(tables, wanted, previous), tables.commit.caught_up_through > 0
    learnt = learn_hosts(LearnTask(SampleReader(workspace.folder, workspace.settings), samples, keeps_names))
    notes = [f"The template of {one.host} could not be learnt: {one.error}" for one in learnt if one.error]
    others = [one for one in hosts if one["host"] not in previous]
    if unsure := [one["host"] for one in others if one["is_touched"] or one["has_other_sample"]]:
        notes.append(
            f"The next run also learns the template of {counted(len(unsure), 'more host')} again, such as {unsure[0]}. "
            "What that changes is not counted."
        )
    tables = with_learnt_models(
        tables, [*learnt, *(LearntModel(one["host"], one["model"], [], [], None) for one in others)]
    )
    return tables.given(new_models=tables["round_models"], newly_stale=tables["round_stale"]), notes


def _with_parses(workspace: Workspace, tables: Tables) -> Tables:
    """Read the pages, and give update's models all that a round would."""
    items, _ = work_list(tables, filtered(tables["reached_pages"], "is_read"), workspace.settings)
    processor, models = PageProcessor(workspace.folder, workspace.settings), models_for(tables, items)
    parses, sentences, parser = (
        [no_rows(SEGMENT["parses"])],
        [no_rows(SEGMENT["sentences"])],
        workspace.parse_fingerprint,
    )
    for start in range(0, len(items), _BATCH_PAGES):
        batch = [
            parse_item(processor, one, models.get(one.host), parser) for one in items[start : start + _BATCH_PAGES]
        ]
        parses.append(tables.put(SEGMENT["parses"], (parse.page for parse in batch)))
        sentences.append(tables.put(SEGMENT["sentences"], (one for parse in batch for one in parse.sentences)))
    of_hosts = f"host in (select host from {tables['reached_pages'].source})"
    tables = tables.given(
        fresh_parses=union(*parses),
        fresh_sentences=union(*sentences),
        host_parses=tables.in_segments("parses", tables.column("documents", "distinct parse_segment", of_hosts)),
    )

    def host_sentences(scope: Tables) -> Relation:
        stored = scope.in_segments("sentences", scope.distinct("compared_pages", "parse_segment"))
        return scope.make("previewed_sentences", stored_sentences=stored)

    return tables.given(
        round_parses=tables["previewed_parses"],
        host_sentences=host_sentences,
        scored_urls=tables["crawldb"],  # no score decides what is in the index
        all_outlinks=tables["outlinks"],
        round_redirects=tables["redirect_targets"],
    )
