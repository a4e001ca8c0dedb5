-- The anchors of the real links to each page in anchor_targets, where they have changed.
-- Grain of `new_anchors` and `next_documents`: one row per url.
create or replace table new_anchors as
with addresses as (
    select url as to_url, url as page from anchor_targets
    union
    select to_url, page from stand_ins where page in (select url from anchor_targets)
),
sources as (
    select url, parse_segment from judged_documents where parse_segment is not null and duplicate_of is null
),
inlinks as (
    select page, unnest(list_prepend(anchor, other_anchors)) as anchor
    from all_outlinks
    join addresses using (to_url)
    semi join sources on url = from_url and parse_segment = segment
    where use_for_scoring and from_url != page
),
counted as (
    select page, anchor, count(*)::integer as pages
    from inlinks
    where anchor != ''
    group by page, anchor
    qualify row_number() over (partition by page order by pages desc, anchor) <= $most_anchors
),
gathered as (
    select page as url, list({'anchor': anchor, 'pages': pages} order by pages desc, anchor) as anchors
    from counted
    group by page
)
select url, anchors, coalesce(('0x' || md5(anchors::text)[:15])::bigint, 0) as new_hash
from anchor_targets
left join gathered using (url)
where new_hash is distinct from anchor_hash;

create or replace view next_documents as
select judged_documents.* replace (
    coalesce(new_hash, anchor_hash) as anchor_hash,
    url in (select url from outdated_anchors where waits) as anchors_stale,
    if(new_hash is null, anchor_segment, {{segment}}) as anchor_segment
)
from judged_documents
left join new_anchors using (url)
