-- The URLs, with the new seeds. One that links had already found keeps its history, and gains a seed's score.
-- Grain: one row per url.
-- Reads: crawldb, new_seeds, new_urls
-- Materialized: view
select * from crawldb anti join new_seeds using (url)
union all by name
select old.* replace (
    true as is_seed,
    0 as depth,
    0 as barren,
    old.score + if(is_seed, 0, new_seeds.score) as score,
    old.cash + if(is_seed, 0, new_seeds.score) as cash,
    nullif(filtered, 'removed') as filtered,
    coalesce(new_seeds.metadata, old.metadata) as metadata,
    coalesce(new_seeds.interval_seconds, old.interval_seconds) as interval_seconds,
    new_seeds.interval_is_fixed as interval_is_fixed
)
from (select * from crawldb union all by name select * replace (0.0 as score) from new_urls) as old
join new_seeds using (url)
