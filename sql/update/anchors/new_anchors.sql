-- The anchors of the real links to each searchable page, where they have changed.
-- Links to a redirect or a duplicate count for the page that stands in its place.
-- Grain: one row per url.
-- Reads: visible_documents
-- Takes: all_outlinks, round_redirects
with copies as (
    select url, duplicate_of from visible_documents where duplicate_of is not null
),
aliases as (
    select round_redirects.url as to_url, coalesce(duplicate_of, final_url) as page
    from round_redirects
    left join copies on copies.url = final_url
    union all
    select url, duplicate_of from copies anti join round_redirects using (url)
),
targets as (
    select url, anchor_hash from visible_documents where searchable
),
addresses as (
    select url as to_url, url as page from targets
    union
    select to_url, page from aliases where page in (select url from targets)
),
sources as (
    select url, parse_segment from visible_documents where parse_segment is not null and duplicate_of is null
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
    qualify row_number() over (partition by page order by pages desc, anchor) <= 1000
),
gathered as (
    select page as url, list({'anchor': anchor, 'pages': pages} order by pages desc, anchor) as anchors
    from counted
    group by page
)
select url, anchors, coalesce(('0x' || md5(anchors::text)[:15])::bigint, 0) as new_hash
from targets
left join gathered using (url)
where new_hash is distinct from anchor_hash
