-- Make the chosen URLs due, and have their hosts tried and their robots.txt read afresh.
-- Grain: one row per url, and one per host.
create or replace table edited_urls as
select * replace (least(next_fetch_at, $now) as next_fetch_at, 'user' as due_reason, 0 as tries)
from crawldb
semi join chosen using (url)
where excluded is null and not is_added;

create or replace view edited_crawldb as
select * from crawldb anti join edited_urls using (url) union all by name select * from edited_urls;

create or replace table edited_hosts as
select * replace (
    if(is_chosen, [], robots) as robots,
    -- A pause that the host itself asked for stands.
    if(is_chosen and pause_reason != 'retry_after', 0, paused_until) as paused_until
)
from (select *, host in (select host from edited_urls) as is_chosen from host_states)
