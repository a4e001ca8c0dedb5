-- The documents of a crawl in format 1 or 2, with what its deletion guard remembered.
-- Grain: one row per url.
-- Reads: document_deltas, hot_documents, hot_urls, range_documents, recent_losses, url_ranges
with unmerged as (
    select document_deltas.* from document_deltas asof join url_ranges on url >= first_url
    where stamp >= merged_in
    qualify row_number() over (partition by url order by stamp desc) = 1
),
cold as (
    select * from range_documents anti join unmerged using (url) union all by name select * from unmerged
),
losses as (
    select url, coalesce(held_since, lost_at) as lost_at, fate
    from (select url, held_since from hot_urls where held_since is not null)
    full join recent_losses using (url)
)
select known.* replace (
    lost_at as replaced_at, losses.fate as fate, if(lost_at is null, null, 0) as checked_in
)
from (select * from hot_documents union all by name select * from cold anti join hot_documents using (url)) as known
left join losses on losses.url = known.url
