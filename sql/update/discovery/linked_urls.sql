-- The URLs that the round's links lead to, and those that earlier rounds left in the inbox for the open shards.
-- Grain: one row per url.
-- Reads: discovered_urls, incoming_links
-- Only with: incoming_links
-- Otherwise: discovered_urls
select
    url, min(depth) as depth, min(barren) as barren, bool_or(is_sitemap) as is_sitemap, bool_or(is_listed) as is_listed,
    arg_max(lastmod, commit) as lastmod, min(metadata) as metadata, max(link_verdict) as link_verdict,
    arg_min(found_via, commit) as found_via, arg_min(anchor, commit) as anchor,
    arg_min(seed_metadata, commit) as seed_metadata
from (select *, $commit as commit from discovered_urls union all by name select * from incoming_links)
group by url
