-- The documents, with this round's parses in place and its dead pages emptied.
-- Grain: one row per url.
create or replace table accepted as
select * from parsed where url not in (select url from answers where is_held or is_dropped);

create or replace table held_documents as
with renewed as (
    select
        accepted.* exclude (earlier_text_hash),
        coalesce(first_round, $round) as first_round,
        anchor_segment, anchor_hash, anchors_stale, searchable, was_searchable, duplicate_of,
        false as stale,
        if(accepted.content_hash is distinct from documents.content_hash, $now, changed_at) as changed_at
    from accepted
    left join documents using (url)
),
emptied as (
    select url, host, first_round, searchable, was_searchable, changed_at, false as stale, 'deleted' as problem
    from documents
    where url in (select url from answers where is_dropped)
),
others as (
    select * exclude (hidden, near_duplicate_of, init_score, boost) replace (
        body_segment is not null and (stale or url in (select url from newly_stale)) as stale
    )
    from documents
    anti join accepted using (url)
    anti join emptied using (url)
)
select * from others union all by name select * from renewed union all by name select * from emptied;

-- The parses whose links this round needs: the present one of each page that it met, and the one that it replaced.
create or replace table link_sources as
select url, parse_segment as segment, true as is_current
from held_documents
where parse_segment is not null and url in (select url from answers union select url from accepted)
union all
select url, parse_segment, false
from documents
where parse_segment is not null and url in (select url from accepted union select url from answers where is_dropped)
