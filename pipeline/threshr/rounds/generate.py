"""Generate: list the best URLs that are due, and say which of them share a queue."""

import logging
from concurrent.futures import ThreadPoolExecutor

from threshr.fetching.dns import addresses_of
from threshr.frontier.due import as_of_run, best_shards, due_shards
from threshr.records.reports import GenerateReport
from threshr.rounds.round import Round
from threshr.settings import GenerateSettings, Settings
from threshr.store.shards import opened
from threshr.store.sql_files import no_rows
from threshr.store.tables import Tables
from threshr.urls.domains import domain_of, name_of

MIN_FOCUSED_ROUND, MAX_FOCUSED_ROUND = 10, 1000
_DNS_THREADS = 32
log = logging.getLogger(__name__)


def generate(round_: Round) -> GenerateReport:
    settings, plan, top_n = round_.settings, round_.plan, _round_size(round_)
    crawl = as_of_run(round_.crawl, plan.as_of).given(
        top_n=top_n,
        per_host=settings.generate.per_host or top_n,
        has_named_urls=bool(plan.only_urls),
        named_urls=round_.crawl.make("named_targets", urls=plan.only_urls)
        if plan.only_urls
        else no_rows({"url": "text"}),
    )
    tables, due = _due_part(round_, crawl, top_n)
    if not due:
        round_.workspace.due_shards.clear()  # it may count URLs of a host that has paused since
        return GenerateReport()
    hosts = tables.distinct("selected_urls", "host")
    queue_keys = tables.put({"host": "text", "unit": "text"}, _queue_keys(hosts, settings).items())
    round_.write("fetch_list", tables.make("round_list", queue_keys=queue_keys), order_by="position")
    report = GenerateReport(urls=tables.count("selected_urls"), hosts=len(hosts), due=due)
    log.info("Round %d lists %d of %d due URLs, on %d hosts.", plan.round, report.urls, report.due, report.hosts)
    return report


def _due_part(round_: Round, crawl: Tables, top_n: int) -> tuple[Tables, int]:
    """The shards to list from, and how many URLs are due in the whole crawl."""
    if len(crawl.shards) == 1 or round_.plan.only_urls or round_.settings.focus.is_set:
        return crawl, crawl.count("candidate_urls")
    for afresh in (False, True):
        due = due_shards(round_.workspace, crawl, afresh=afresh)
        tables = opened(crawl, best_shards(due, top_n))
        if not due or tables.has_rows("candidate_urls"):
            break
    return tables, sum(shard.urls for shard in due.values())


def _round_size(round_: Round) -> int:
    """A focus learns between rounds, so unless told otherwise it keeps them to a tenth of the crawl so far."""
    settings = round_.settings
    focus, top_n = settings.focus, settings.generate.top_n
    steers = focus.has_topic or (focus.is_set and (focus.mode == "soft" or settings.scope.max_pages))
    if not steers or round_.plan.only_urls or top_n != GenerateSettings().top_n:
        return top_n
    return min(max(round_.crawl.count("focus_pages") // 10, MIN_FOCUSED_ROUND), MAX_FOCUSED_ROUND)


def _queue_keys(hosts: list[str], settings: Settings) -> dict[str, str]:
    """Hosts with the same key share one queue and one delay. One with none has its own."""
    if settings.generate.partition_by == "ip":
        with ThreadPoolExecutor(_DNS_THREADS) as pool:
            return dict(zip(hosts, pool.map(_address_of, hosts), strict=True))
    return {host: domain_of(host) for host in hosts if settings.generate.partition_by == "domain"}


def _address_of(host: str) -> str:
    try:
        return min(addresses_of(name_of(host)))
    except OSError:
        return host  # the fetch will say why
