-- What each shard has due: how many URLs, how many of them a round could fetch in its time, and the best priority.
-- Grain: one row per shard with a due URL.
-- Reads: due_urls, host_states
with due_hosts as (
    select shard, host, count(*) as due, max(if(is_sitemap, 'infinity', {{scoring.sort_value}})) as priority
    from due_urls
    group by shard, host
)
select
    shard, sum(due) as due,
    sum(least(due, nullif($settings.generate.per_host, 0), 2 + $settings.fetch.round_seconds / {{host_delay}}))
        as places,
    coalesce(max(priority), 0) as priority
from due_hosts
left join host_states using (host)
group by shard
