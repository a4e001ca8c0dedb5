-- Empty the chosen URLs' documents. Unless they were only held, they are not fetched again.
-- Grain: one row per url.
create or replace view edited_crawldb as
select * from crawldb anti join chosen using (url)
union all by name
select * replace (
    if({{for_good}}, 'removed', filtered) as filtered,
    if({{for_good}}, 'removed', excluded) as excluded,
    if({{for_good}}, 'new', status) as status,
    null as held_since,
    0 as paid
)
from crawldb
semi join chosen using (url);

create or replace table edited_documents as
select * from documents anti join chosen using (url)
union all by name
select
    url, host, first_round, was_searchable, false as searchable, false as stale,
    'deleted' as problem, 'deleted' as hidden, if(searchable, $now, changed_at) as changed_at
from documents
semi join chosen using (url)
