"""Update: merge the round into its shards, and commit. A function of the last commit and the segment alone.

The models in sql/update/ do the work, each when the commit first needs it. Here is only what SQL cannot do.
"""

import logging
from dataclasses import fields
from functools import partial

import msgspec

from threshr.execution.cpu_meter import CpuMeter
from threshr.extensions import load_extension
from threshr.focus.ordering import FocusInputs, steer
from threshr.frontier.url_filters import scope_filter, with_new_urls
from threshr.records.reports import UpdateReport
from threshr.rounds.round import Round
from threshr.scoring.payments import with_payments
from threshr.settings import Settings
from threshr.store.commits import PendingCommit
from threshr.store.schemas import SEGMENT, STATE
from threshr.store.shards import Dividend, after_round, are_all_open
from threshr.store.small_files import join_small_files
from threshr.store.sql_files import Relation, filtered, union
from threshr.store.tables import Tables

SITEMAP_INTERVAL = 24 * 3600  # sitemaps and feeds tell of change, so they are read at least this often
log = logging.getLogger(__name__)


def update(round_: Round) -> UpdateReport:
    tables, settings = _with_inputs(round_), round_.settings
    commit = PendingCommit(tables)
    # Anchors cost a scan of every link, so only a round that has nothing else to do gathers them, and picks samples.
    catches_up = round_.is_catch_up and are_all_open(tables)
    urls = tables[("sampled_urls" if catches_up else "aliased_urls") if settings.patterns.learn else "guarded_urls"]
    if urls != tables["merged_urls"] or tables.has_rows("updated_urls"):  # a catch-up often changes none
        commit.replace("crawldb", urls)
    if catches_up:
        round_.write("inlink_anchors", tables["new_anchors"])
    commit.replace("documents", tables["anchored_documents" if catches_up else "visible_documents"])
    join_small_files(tables, commit, round_.segment)
    commit.add({table: round_.files(table) for table in SEGMENT})
    changed = {"host_states": "next_hosts", "models": "models_now"}
    changed |= {"pattern_evidence": "next_patterns"} if settings.patterns.learn else {}
    for table, model in changed.items():
        if tables[model] != tables[table]:
            commit.replace(table, tables[model])
    inbox_cash = _pay_closed_shards(tables, commit)
    if settings.focus.is_set:
        steer(round_.workspace, tables, commit, FocusInputs.read(round_.workspace), tables["round_redirects"])
    report = _report(round_, tables, commit)
    commit.finish(
        "round" if report.listed else round_.plan.kind.value,
        last_segment=round_.segment.number,
        rounds=round_.plan.round if report.listed else tables.commit.rounds,
        # Links to a new alias count for its page, which the anchors have yet to follow.
        is_caught_up=catches_up and not (settings.patterns.learn and tables.has_rows("alias_changes")),
        caught_up_through=round_.segment.number if catches_up else tables.commit.caught_up_through,
        inbox_cash=inbox_cash,
        is_ranked=False,
    )
    counts = [f"{count:,} {name}" for name in _COUNTS if (count := getattr(report, name))]
    log.info("Committed: %s.", ", ".join(counts) or "nothing fetched")
    return report


def _with_inputs(round_: Round) -> Tables:
    """The scope with all that the models take from Python."""
    workspace, outlinks = round_.workspace, partial(round_.in_segments, "outlinks")
    sentences = partial(round_.in_segments, "sentences")
    hosts = {state.host: state for state in round_.segment.host_states()}
    wanted = scope_filter(workspace, round_.crawl)
    tables = round_.tables.given(
        now=workspace.clock(),
        commit=round_.crawl.commit.number + 1,
        sitemap_interval=SITEMAP_INTERVAL,
        host_updates=round_.tables.put(STATE["host_states"], msgspec.to_builtins(list(hosts.values()))),
        host_sentences=lambda tables: sentences(tables.distinct("compared_pages", "parse_segment")),
        source_outlinks=lambda tables: outlinks(tables.distinct("link_sources", "segment")),
    )

    def refused_hosts(tables: Tables) -> Relation:
        closed = [] if are_all_open(tables) else tables.column("unknown_urls", "distinct host", "not is_open")
        return tables.put({"host": "text"}, ((host,) for host in closed if wanted.refuses_host(host)))

    tables = with_new_urls(tables, wanted, filtered(tables["unknown_urls"], "is_open"), round_.plan.round).given(
        refused_hosts=refused_hosts,
        intervals=partial(_intervals, round_.settings),
        round_redirects=lambda tables: tables.keep(tables.make("redirect_targets", crawldb=tables["merged_urls"])),
    )
    incoming = tables["incoming_links"]
    received = Relation(f"(select url, cash, cash as received from {incoming.source})", incoming.rows)
    return with_payments(tables, received, outlinks).given(
        all_outlinks=lambda tables: union(tables["outlinks"], round_.read("outlinks")),
    )


def _intervals(settings: Settings, tables: Tables) -> Relation:
    """Ask the fetch schedule, which may be an extension, for each answered URL's interval."""
    schedule, rows = load_extension("schedules", settings.recrawl.schedule, "recrawl.schedule")(settings), []
    answered = tables.run("update/schedule/answered_urls").fetchall()
    for url, host, previous, is_fixed, is_refetch, changed, is_sitemap_or_feed in answered:
        usual = settings.for_host(host).interval or settings.recrawl.interval
        seconds = previous or usual
        if is_refetch and not is_fixed:
            seconds = schedule.next_interval(url, usual, seconds, changed=changed)
        limit = SITEMAP_INTERVAL if is_sitemap_or_feed else seconds
        rows.append((url, min(seconds, settings.recrawl.max_interval, limit)))
    return tables.put({"url": "text", "seconds": "double"}, rows)


def _pay_closed_shards(tables: Tables, commit: PendingCommit) -> float:
    """Leave them their links and their dividend. Returns the cash that the inbox then holds."""
    if are_all_open(tables):
        commit.shards = after_round(tables, commit.number, Dividend(1, 0, 0))
        return 0
    commit.shards = after_round(tables, commit.number, Dividend(**tables.row("shards/closed_dividend")))
    commit.append("inbox", tables["outgoing_links"], order_by="shard_key")
    [sent] = tables.column("outgoing_links", "coalesce(sum(cash), 0)")
    [read] = tables.column("incoming_links", "coalesce(sum(cash), 0)")
    return float(tables.commit.inbox_cash + sent - read)


_COUNTS = [field.name for field in fields(UpdateReport) if field.name != "cpu_seconds"]


def _report(round_: Round, tables: Tables, commit: PendingCommit) -> UpdateReport:
    """A round that listed nothing is left out of the log of rounds."""
    summary = tables.make("round_summary", started_at=round_.plan.started_at, listed=round_.listed.urls)
    if round_.listed.urls:
        commit.replace("round_log", union(tables["round_log"], summary))
    counts = dict(zip(_COUNTS, *tables.select(summary, ", ".join(_COUNTS)), strict=True))
    report = UpdateReport(**counts, cpu_seconds=CpuMeter.current().seconds)
    round_.segment.finish_stage("update", report, {})
    return report
