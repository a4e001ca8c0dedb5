-- What to parse, in the order in which it lies on disk.
-- Grain: one row per url.
with bodies as (
    select new_bodies.*, located.file as earlier_file, located.file_row as earlier_row
    from new_bodies
    left join located using (url)
    union all by name
    select * from located anti join new_bodies using (url)
),
seed_metadata as (
    select url, metadata from crawldb where metadata is not null
),
redirected_seeds as (
    select round_responses.url, min(metadata) as metadata
    from round_responses
    join seed_metadata on seed_metadata.url = via
    group by round_responses.url
)
select
    url, host, body_hash, size, segment, file, file_row, earlier_file, earlier_row,
    coalesce(seed_metadata.metadata, redirected_seeds.metadata) as metadata
from bodies
left join seed_metadata using (url)
left join redirected_seeds using (url)
order by segment, file, file_row
