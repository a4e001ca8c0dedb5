-- The URLs that a run which began at run.as_of has yet to fetch, and the page budget that is left.
-- Grain: one row per url.
create or replace table run as
select
    $as_of as as_of,
    if($max_pages = 0, 1e15::bigint, $max_pages - (
        select count(*) from crawldb where status not in ('new', 'redirected', 'blocked') and not is_sitemap
    )) as budget;

create or replace table resting_hosts as
select host from hosts_now
-- A host that asked for a pause may be tried once it is over; one that failed waits for a later run.
where paused_until >= if(pause_reason = 'retry_after', epoch(now()), epoch($as_of));

create or replace view due as
select crawldb.*
from crawldb
anti join resting_hosts using (host)
anti join in_flight using (url)
where excluded is null and not is_added
    and if(status = 'new', (select budget > 0 from run), tries > 0 or next_fetch_at <= (select as_of from run))
