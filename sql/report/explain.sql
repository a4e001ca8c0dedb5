-- All that is known of one URL.
-- Grain: one row, or none.
with inlinks as (
    select from_url, anchor, use_for_scoring from links where to_url = $url and from_url != $url
)
select
    urls.*,
    (select pages from (select * exclude (url, host, text, excluded_text) from pages where url = $url) as pages) as page,
    (select verdict from (select * exclude (url) from focus where url = $url) as verdict) as verdict,
    (select count(*) from inlinks) as inlink_count,
    (select list(inlinks order by use_for_scoring desc, from_url)[:$most] from inlinks) as inlinks,
    (
        select list(history order by fetched_at desc)[:$most]
        from (select fetched_at, outcome, http_status, reason, detail, size, seconds from fetches where url = $url) as history
    ) as fetches
from urls
where url = $url
