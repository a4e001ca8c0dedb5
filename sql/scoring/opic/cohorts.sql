-- How many live URLs were known by each round, and so share the cash that was given back to all in it.
-- Grain: one row per found_round.
-- Reads: merged_urls
with entries as (
    select coalesce(found_round, 0) as found_round, (cohort is not null)::integer as live_urls, cash from merged_urls
    union all
    select 0, $closed_urls, $closed_cash
)
select found_round, sum(sum(live_urls)) over (order by found_round) as live_urls, sum(cash) as cash
from entries
group by found_round
