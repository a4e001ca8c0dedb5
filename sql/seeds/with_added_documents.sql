-- The URLs, with those of added documents. These get cash as seeds do, but set no scope and are never due.
-- Grain: one row per url.
-- Reads: crawldb, with_seeds
-- Materialized: view
select * from crawldb
union all by name
select * replace (false as is_seed, true as is_added, null as filtered, null as excluded)
from with_seeds
anti join crawldb using (url)
