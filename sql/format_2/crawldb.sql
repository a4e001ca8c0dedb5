-- The URLs of a crawl in format 1 or 2. A row in `hot_urls` took the place of any other, and a delta that of its range.
-- Cash that waits for a URL to which no followed link leads goes to its row, or else to all.
-- Grain: one row per url.
-- Reads: hot_documents, hot_urls, link_deltas, range_urls, settlements, url_deltas, url_ranges
with unmerged as (
    select url_deltas.* from url_deltas asof join url_ranges on url >= first_url
    where stamp >= merged_in
    qualify row_number() over (partition by url order by stamp desc) = 1
),
cold as (
    select * exclude (kept, dividend, score_dividend) replace (
        greatest(score * kept + case when {{is_live}} then score_dividend else 0 end, 0) as score,
        cash + case when {{is_live}} then dividend else 0 end as cash,
        paid * kept as paid
    )
    from (select * from range_urls anti join unmerged using (url) union all by name select * from unmerged)
    join settlements using (stamp)
),
known as not materialized (
    select * from hot_urls union all by name select * from cold anti join hot_urls using (url)
),
waiting as (
    select url, sum(cash) as cash from link_deltas asof join url_ranges on url >= first_url
    where stamp >= merged_in and depth is null
    group by url
),
returned as (
    select coalesce(sum(cash) / (select count(*) from known), 0) as share from waiting anti join known using (url)
)
select known.* replace (
    greatest(score + coalesce(waiting.cash, 0), 0) as score,
    known.cash + coalesce(waiting.cash, 0) + share as cash,
    -- 10 is `Verdict.MARKED`.
    coalesce(link_verdict, if(filtered = 'harmful_link', 10, null)) as link_verdict,
    coalesce(held_since, kept.since) as held_since,
    held_since as outage_since,
    0 as shard
)
from known
cross join returned
left join waiting on waiting.url = known.url
left join (
    select url, least(now(), kept_until - interval 3 day) as since from hot_documents where kept_until > now()
) as kept on kept.url = known.url
