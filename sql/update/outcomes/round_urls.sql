-- The known URLs that the round fetched, parsed or was redirected to, as they were before it.
-- Grain: one row per url.
-- Reads: crawldb, last_responses, parsed_pages
select
    url, host, reason, depth, barren, metadata, seed_metadata, is_sitemap, is_added, is_listed, follow_only,
    patterns[1] as shape, failing_since, interval_seconds, interval_is_fixed, downloaded_at
from crawldb
where url in (select unnest([url, via, redirect_to]) from last_responses union all select url from parsed_pages)
