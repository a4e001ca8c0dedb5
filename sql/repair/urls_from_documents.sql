-- The URLs, with the lost ones made anew from those that the user gave and those of the documents.
-- These are due, but for added ones.
-- Grain: one row per url.
-- Reads: crawldb, user_urls
-- Takes: found_documents
with lost as (
    select
        url, coalesce(user_urls.host, found_documents.host) as host, filtered, filtered as excluded, metadata,
        coalesce(is_seed, false) as is_seed, coalesce(is_added, false) as is_added,
        coalesce(kind = 'sitemap', false) as is_sitemap,
        if(found_documents.url is null, null, coalesce(parsed_at, $now)) as fetched_at,
        (user_urls.url is null)::integer as depth,
        (user_urls.url is not null and filtered is null)::double as score
    from user_urls
    full join found_documents using (url)
    where url not in (select url from crawldb)
)
select * from crawldb
union all by name
select
    *, score as cash, if(is_added and filtered is null, 'fetched', 'new') as status, 0 as barren, 0 as found_round,
    0.0 as paid, $now as next_fetch_at, 0 as tries, 0 as failures, false as follow_only, false as interval_is_fixed
from lost
