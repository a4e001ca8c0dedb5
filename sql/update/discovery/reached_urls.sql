-- The known URLs that the round affects and the new ones, with the shortest way to each, and the lastmod that a sitemap
-- gave it in this round.
-- Grain: one row per url.
-- Reads: crawldb, linked_urls, new_urls, round_urls
-- Materialized: view
select
    known.* replace (
        least(known.depth, linked_urls.depth) as depth,
        least(known.barren, linked_urls.barren) as barren,
        known.is_sitemap or coalesce(linked_urls.is_sitemap, false) as is_sitemap,
        coalesce(known.is_listed, false) or coalesce(linked_urls.is_listed, false) as is_listed,
        if(status = 'new' and not is_seed, coalesce(known.found_via, linked_urls.found_via), known.found_via)
            as found_via,
        coalesce(known.seed_metadata, if(status = 'new' and not is_seed, linked_urls.seed_metadata, null))
            as seed_metadata,
        greatest(known.link_verdict, linked_urls.link_verdict) as link_verdict
    ),
    linked_urls.lastmod as sitemap_lastmod
from (
    select * from crawldb where url in (select url from linked_urls union all select url from round_urls)
    union all by name
    select * from new_urls
) as known
left join linked_urls using (url)
