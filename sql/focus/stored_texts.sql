-- The page that stands for each of $asked_urls, with its links, or why there is none.
-- Grain: one row per asked.
-- Reads: documents, live_pages, rated_links, redirect_targets, urls
with resolved as (
    select url as asked, coalesce(final_url, url) as url
    from (select distinct unnest($asked_urls::text[]) as url)
    left join redirect_targets using (url)
),
originals as (
    select asked, coalesce(duplicate_of, url) as url from resolved left join documents using (url)
),
own_links as (
    select from_url as url, list(to_url) as targets
    from rated_links
    where from_url in (select url from originals)
    group by from_url
),
inlinks as (
    select to_url as url, count(*) as inlink_count
    from rated_links
    where to_url in (select url from originals)
    group by to_url
)
select
    asked, url, title, left(text, $chars) as text, list_sort(targets) as links,
    coalesce(inlink_count, 0) as inlink_count, coalesce(reason, 'unknown') as reason
from originals
left join inlinks using (url)
left join (select url, title, text from live_pages where url in (select url from originals)) using (url)
left join own_links using (url)
left join (select url, reason from urls) using (url)
