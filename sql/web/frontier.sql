-- The best of the URLs that have yet to be fetched, each with the number of them all.
-- Grain: one row per url.
-- Reads: budgeted_urls
with unfetched as (
    select url, depth, score, promise from budgeted_urls where reason = 'not_fetched_yet'
)
select *, (select count(*) from unfetched) as total
from unfetched
order by promise desc nulls last, score desc, url
limit $max_rows
