-- The listed URLs, with what a conditional request needs.
-- Grain: one row per url.
create or replace table round_list as
with known as (
    select
        url, listed.host, priority, position, etag, last_modified, tries,
        downloaded_at > $as_of - to_seconds($max_interval) as is_recent
    from listed
    join crawldb using (url)
)
select
    url, known.host, unit, priority, position, tries, body_hash,
    if(is_recent and body_hash is not null, etag, null) as etag,
    if(is_recent and body_hash is not null, last_modified, null) as last_modified
from known
join units using (host)
left join documents using (url)
