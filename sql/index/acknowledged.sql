-- The ledger once the back end has answered. What it refused stays owed.
-- Grain: one row per url.
create or replace table next_ledger as
select * from ledger anti join owed using (url)
union all by name
select url, if(action = 'boost', ledger.content_hash, owed.content_hash) as content_hash,
    if(action = 'boost', ledger.anchor_hash, owed.anchor_hash) as anchor_hash, owed.boost
from owed
anti join refused using (url)
left join ledger using (url)
where action != 'delete'
union all by name
select url from refused
