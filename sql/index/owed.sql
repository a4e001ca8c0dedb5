-- What the back end is owed: the searchable pages set against its ledger.
-- Grain: one row per url.
create or replace table ledger as select * from stored_ledger;

create or replace table owed as
with wanted as (
    select url, content_hash, anchor_hash, boost, parse_segment, anchor_segment from documents where searchable
)
select
    url, wanted.content_hash, wanted.anchor_hash, wanted.boost, parse_segment, anchor_segment,
    case
        when wanted.url is null then 'delete'
        when wanted.content_hash is distinct from ledger.content_hash then 'upsert'
        when not $is_thorough then null
        when wanted.anchor_hash is distinct from ledger.anchor_hash then 'upsert'
        when abs(wanted.boost - ledger.boost) > $tolerance * ledger.boost then 'boost'
    end as action
from wanted
full join ledger using (url)
where action is not null;

-- Written before anything is sent: after a kill, these rows stay owed whether or not the back end took them.
create or replace view ledger_in_doubt as
select * from ledger where url not in (select url from owed where action != 'boost')
union all by name
select url from owed where action != 'boost';

select
    count(*) filter (action = 'upsert') as upserts,
    count(*) filter (action = 'boost') as boosts,
    count(*) filter (action = 'delete') as deletes,
    (select coalesce(median(boost), 1) from documents where searchable) as median_boost
from owed
