-- The crawl's real links to $urls, at most $most to each.
-- Grain: one row per from_url and to_url.
with landed_links as (
    select distinct from_url, coalesce(landing, to_url) as to_url
    from links
    left join landings on landings.url = to_url
    where use_for_scoring
)
select from_url, to_url
from landed_links
where from_url != to_url and to_url in (select unnest($urls::text[]))
qualify row_number() over (partition by to_url order by hash(from_url)) <= $most
