-- Every URL, with the cash that waits for it in the inbox. One that only the inbox knows has not met the filters yet.
-- Grain: one row per url.
-- Reads: crawldb, unread_links
-- Only with: inbox
-- Otherwise: crawldb
with waiting as (
    select url, min(depth) as depth, bool_or(is_sitemap) as is_sitemap, sum(cash) as cash from unread_links group by url
)
select crawldb.* replace (
    greatest(score + coalesce(waiting.cash, 0), 0) as score, crawldb.cash + coalesce(waiting.cash, 0) as cash
)
from crawldb
left join waiting on waiting.url = crawldb.url
union all by name
select
    *, split_part(url, '/', 3) as host, 'new' as status, 'not_merged_yet' as reason, greatest(cash, 0) as score,
    false as is_seed, false as is_added, 0 as failures
from waiting
anti join crawldb using (url)
