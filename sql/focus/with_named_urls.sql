-- The URLs, with the new ones that discovery asks for, and those that the focus had refused. Depth 0 exempts them.
-- Grain: one row per url.
-- Reads: crawldb, new_urls
-- Takes: seeds
with readmitted as (
    select * replace (0 as depth, null::text as off_focus, null::text as excluded)
    from crawldb
    semi join seeds using (url)
    where excluded = off_focus and not is_sitemap
)
select *, false as is_asked from crawldb anti join readmitted using (url)
union all by name
select *, true as is_asked from readmitted
union all by name
select
    *, coalesce(filtered, if(link_verdict is null or is_allowed, null, 'harmful_link')) as excluded, true as is_asked
from new_urls
