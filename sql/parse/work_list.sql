-- What to parse, in the order in which it is stored. A new body may come with the one that it replaces.
-- Grain: one row per url.
-- Reads: crawldb, new_bodies
-- Takes: stale_bodies
with bodies as (
    select new_bodies.*, stale_bodies.file as earlier_file, stale_bodies.file_row as earlier_row
    from new_bodies
    left join stale_bodies using (url)
    union all by name
    select * from stale_bodies anti join new_bodies using (url)
),
tagged as (
    select url, metadata, seed_metadata from crawldb where coalesce(metadata, seed_metadata) is not null
)
select
    bodies.url, host, body_hash, size, segment, file, file_row, earlier_file, earlier_row,
    coalesce(own.metadata, redirected.metadata) as metadata,
    coalesce(own.seed_metadata, redirected.seed_metadata) as seed_metadata
from bodies
left join tagged as own on own.url = bodies.url
left join tagged as redirected on redirected.url = via
order by segment, file, file_row
