-- The state of one fetch task's hosts. Each waits for any host that shares its queue, which `unit` names.
-- Grain: one row per host.
-- Reads: hosts_now, partition_list
with listed_hosts as (
    select distinct host, unit from partition_list
),
unit_times as (
    select unit, max(next_allowed_at) as unit_allowed_at from hosts_now group by unit
)
select
    host, listed_hosts.unit, greatest(next_allowed_at, unit_allowed_at) as next_allowed_at,
    backoff, crawl_delay, paused_until, pause_reason, pauses, silent_rounds, robots, sitemaps,
    rendered_layouts, static_layouts, refused_login, witnesses, public_pages, stopped_patterns, sitemap_guessed_at,
    sheet_segments
from listed_hosts
left join hosts_now using (host)
left join unit_times on unit_times.unit = listed_hosts.unit
