-- Which documents are searchable, which are copies of which, and each one's boost.
-- Grain: one row per url.
create or replace table judged_documents as
with scored as (
    select
        held_documents.* exclude (duplicate_of),
        duplicate_of as was_duplicate_of,
        coalesce(problem, excluded, if(follow_only, 'follow_only', null)) as hidden,
        init_score,
        boost
    from held_documents
    join (select url, excluded, follow_only, {{init_score}} as init_score, {{boost}} as boost from next_crawldb)
        using (url)
),
visible as (
    select url, text_hash, sketch, coalesce(landings.landing, canonical) as canonical
    from scored
    left join (select url as canonical, landing from landings) as landings using (canonical)
    where hidden is null
),
deferring as (
    -- rel=canonical counts only if its target is held, is alike, and names no other page in turn.
    select copy.url, original.url as original
    from visible as copy
    join visible as original on original.url = copy.canonical
    where copy.url != original.url
        and coalesce(original.canonical, original.url) = original.url
        and bit_count(xor(copy.sketch, original.sketch)) <= $alike_bits
),
keepers as (
    select
        url, sketch,
        first_value(url) over (
            partition by text_hash order by canonical is not distinct from url desc, url like 'https:%' desc, len(url), url
        ) as keeper
    from visible
    anti join deferring using (url)
),
duplicates as (
    select url, keeper as duplicate_of from keepers where url != keeper
    union all
    select deferring.url, keeper from deferring join keepers on keepers.url = original
),
bands as (
    -- Sketches within three bits of each other agree in at least one of their four quarters.
    select url, sketch, band, (sketch >> (16 * band)::ubigint) & 65535 as bits
    from keepers, range(4) as quarters(band)
    where url = keeper and sketch != 0
),
neighbours as (
    select url, sketch, unnest([lag(page) over near, first_value(page) over near]) as other
    from (select *, {'url': url, 'sketch': sketch} as page from bands)
    window near as (partition by band, bits order by sketch, len(url), url)
),
near_duplicates as (
    select url, min(other.url) as near_duplicate_of
    from neighbours
    where other.url != url and bit_count(xor(sketch, other.sketch)) <= 3
    group by url
),
marked as (
    select
        scored.*, duplicate_of, near_duplicate_of,
        hidden is null and duplicate_of is null and not ($hide_near and near_duplicate_of is not null) as is_searchable
    from scored
    left join duplicates using (url)
    left join near_duplicates using (url)
)
select * replace (
    is_searchable as searchable,
    is_searchable or coalesce(was_searchable, false) as was_searchable,
    if(is_searchable != coalesce(searchable, false), $now, changed_at) as changed_at
)
from marked
