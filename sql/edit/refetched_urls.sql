-- All URLs, with the chosen ones due now. A refetch of everything leaves the unfetched to their patterns.
-- Grain: one row per url.
-- Reads: chosen_urls, crawldb
-- Materialized: view
select * replace (
    if(is_refetched, least(next_fetch_at, $now), next_fetch_at) as next_fetch_at,
    if(is_refetched, 'user', due_reason) as due_reason,
    if(is_refetched, 0, tries) as tries,
    if($everything and status != 'new', null, sampled_at) as sampled_at
)
from (
    select
        *,
        url in (select url from chosen_urls) and excluded is null and not is_added
            and not ($everything and status = 'new') as is_refetched
    from crawldb
)
