-- The hosts that were given up for now, and have URLs waiting.
-- Grain: one row per host.
-- Reads: crawldb, host_states, urls_beyond_budget
with waiting as (
    select host, count(*) as waiting from crawldb
    anti join urls_beyond_budget using (url)
    where excluded is null and (status in ('new', 'failed') or next_fetch_at <= $now)
    group by host
)
select host, pause_reason as reason, to_timestamp(paused_until) as until, waiting
from host_states
join waiting using (host)
where pauses > 0
order by waiting desc, host
