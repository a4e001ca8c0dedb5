-- The hosts after the round. A page that changed while its lastmod stood still ends the trust in its sitemap.
-- Grain: one row per host.
create or replace view next_hosts as
with caught as (
    select host from touched join found using (url) where lastmod_doubted and found.lastmod = touched.lastmod
)
select * replace (lastmod_lied or host in (select host from caught) as lastmod_lied) from hosts_now
