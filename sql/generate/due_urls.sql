-- The URLs that the run has yet to fetch: the new ones, and those that were due when it began.
-- A new URL that is an alias, or of a retired pattern, is left out unless it is a sample.
-- Grain: one row per url.
-- Reads: crawldb, host_states, retired_patterns
-- Materialized: view
with paused_hosts as (
    select host from host_states
    -- A host that asked for a pause may be tried once it is over; one that failed waits for a later run.
    where paused_until >= epoch(if(pause_reason = 'retry_after', $now, $as_of))
        -- No pause is longer than a day, so a later end was set by a clock that was wrong.
        and paused_until <= epoch($now) + 86400
)
select
    url, host, shard, status, depth, score, cash, metadata, promise, failures, is_sitemap, lastmod, due_reason,
    patterns,
    {{is_exempt}} or sampled_at is not null as is_exempt
from crawldb
anti join paused_hosts using (host)
left join retired_patterns using (host)
where excluded is null and not is_added and if(
    status = 'new',
    least($budgets.total, $budgets.of_hosts[host]) > 0 and (not $budgets.is_dry or depth = 0) and (
        not $settings.patterns.learn
        or is_exempt and (redirect_to is null or due_reason is not null or is_seed)
        or (redirect_to is null and not {{is_retired}})
        or sampled_at is not null
    ),
    tries > 0
        or next_fetch_at <= $as_of
        -- There may be a browser by now.
        or (reason = 'needs_browser' and fetched_at < $as_of)
        -- It was fetched under a clock that was ahead, so its schedule is wrong too.
        or fetched_at > $now + interval 1 day
)
