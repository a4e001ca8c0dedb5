-- Added documents are given cash as seeds are, but set no scope and are never due.
-- Grain: one row per url.
create or replace view with_added as
select * from crawldb
union all by name
select * replace (false as is_seed, true as is_added, null as filtered, null as excluded)
from injected
anti join crawldb using (url)
