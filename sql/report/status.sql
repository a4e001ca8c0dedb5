-- The crawl at a glance.
-- Grain: one row.
-- Reads: budgeted_urls, crawldb, documents, host_states, round_log
with url_counts as (
    select
        count(*) filter (excluded is null) as known_urls,
        count(*) filter (excluded is null and status = 'failed') as failing,
        count(*) filter (excluded is null and status != 'new') as tried,
        count(held_since) as held
    from crawldb
),
schedule as (
    select
        count(*) filter (next_fetch_at <= $now - to_seconds($overdue_seconds)) as overdue,
        -- A paused host's URLs wait for the end of its pause.
        min(greatest(next_fetch_at, to_timestamp(paused_until))) filter (next_fetch_at is not null) as next_fetch_at
    from budgeted_urls
    left join host_states using (host)
)
select
    url_counts.*,
    schedule.*,
    (select count(*) from documents where searchable) as pages,
    (select count(*) from host_states) as hosts,
    (select max(finished_at) from round_log) as last_round_at
from url_counts, schedule
