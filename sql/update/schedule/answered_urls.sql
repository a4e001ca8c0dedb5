-- What the fetch schedule needs to know of each URL that answered with a page, a redirect or a refusal.
-- Grain: one row per url.
-- Reads: fetch_results, proposed_documents, round_urls
select
    url,
    fetch_results.host,
    interval_seconds,
    coalesce(interval_is_fixed, false),
    outcome in ('ok', 'unchanged') and downloaded_at is not null,
    coalesce(changed, false),
    coalesce(kind != 'page', false)
from fetch_results
left join round_urls using (url)
left join (select url, kind from proposed_documents) using (url)
where outcome not in ('retry', 'failed', 'gone')
