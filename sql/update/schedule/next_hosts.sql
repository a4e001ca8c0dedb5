-- The hosts after the round. A sitemap is no longer trusted once a page has changed while its lastmod did not.
-- Grain: one row per host.
-- Reads: hosts_now, updated_urls
-- Materialized: view
select * replace (lastmod_lied or host in (select host from updated_urls where sitemap_has_lied) as lastmod_lied)
from hosts_now
