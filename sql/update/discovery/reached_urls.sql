-- The affected and the new URLs, with the shortest way to each, and the lastmod that a sitemap gave it in this round.
-- Grain: one row per url.
-- Reads: affected_urls, discovered_urls, new_urls
select
    known.* replace (
        least(known.depth, discovered_urls.depth) as depth,
        least(known.barren, discovered_urls.barren) as barren,
        known.is_sitemap or coalesce(discovered_urls.is_sitemap, false) as is_sitemap,
        coalesce(known.is_listed, false) or coalesce(discovered_urls.is_listed, false) as is_listed,
        if(status = 'new' and not is_seed, coalesce(known.found_via, discovered_urls.found_via), known.found_via)
            as found_via,
        coalesce(known.seed_metadata, if(status = 'new' and not is_seed, discovered_urls.seed_metadata, null))
            as seed_metadata,
        greatest(known.link_verdict, discovered_urls.link_verdict) as link_verdict
    ),
    discovered_urls.lastmod as sitemap_lastmod
from (select * from affected_urls union all by name select * from new_urls) as known
left join discovered_urls using (url)
