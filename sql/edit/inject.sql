-- Add the seeds. A URL that is already a seed stays as it is; one that links had found becomes a seed.
-- Grain: one row per url.
create or replace table planted as
with fresh as (
    select url, host, 0 as depth, score, 0.0 as cash, metadata, interval_seconds, interval_is_fixed
    from seeds
    join verdicts using (url)
    where url not in (select url from crawldb where is_seed and filtered is distinct from 'removed')
)
select * replace ({{injected_score}} as score) from fresh;

create or replace view injected as
select * from crawldb anti join planted using (url)
union all by name
select old.* replace (
    true as is_seed,
    0 as depth,
    0 as barren,
    old.score + if(is_seed, 0, planted.score) as score,
    old.cash + if(is_seed, 0, planted.score) as cash,
    nullif(filtered, 'removed') as filtered,
    coalesce(planted.metadata, old.metadata) as metadata,
    coalesce(planted.interval_seconds, old.interval_seconds) as interval_seconds,
    planted.interval_is_fixed as interval_is_fixed
)
from (select * from crawldb union all by name select * replace (0.0 as score) from new_urls) as old
join planted using (url)
