-- The pages whose inlinks this round may have changed.
-- A link to a redirect or a duplicate counts for the page that stands in its place.
-- Grain: one row per url.
create or replace table stand_ins as
with copies as (
    select url, duplicate_of from judged_documents where duplicate_of is not null
)
select landings.url as to_url, coalesce(duplicate_of, landing) as page
from landings
left join copies on copies.url = landing
union all
select url, duplicate_of from copies anti join landings using (url);

create or replace table outdated_anchors as
with affected as (
    select to_url
    from round_links
    where use_for_scoring and (not is_current or from_url in (select url from accepted))
    union
    select url from answers where outcome in ('ok', 'redirect')
    union
    select url from judged_documents where duplicate_of is distinct from was_duplicate_of
    union
    select was_duplicate_of from judged_documents where duplicate_of is distinct from was_duplicate_of
)
select url, anchor_hash, $may_wait and anchor_hash is not null as waits
from judged_documents
where searchable and (
    anchor_hash is null or anchors_stale
    or url in (select coalesce(page, to_url) from affected left join stand_ins using (to_url))
);

create or replace view anchor_targets as select url, anchor_hash from outdated_anchors where not waits
