-- The hosts after the round. A sitemap is no longer trusted once a page has changed while its lastmod did not.
-- Grain: one row per host.
-- Reads: crawldb, hosts_now, linked_urls
-- Materialized: view
with caught as (
    select host from crawldb join linked_urls using (url, lastmod) where lastmod_doubted
)
select * replace (lastmod_lied or host in (select host from caught) as lastmod_lied) from hosts_now
