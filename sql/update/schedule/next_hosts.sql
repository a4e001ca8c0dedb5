-- The hosts after the round. A sitemap is no longer trusted once a page has changed while its lastmod did not.
-- Grain: one row per host.
-- Reads: hosts_now, last_responses, reviewed_hosts, updated_urls
-- Materialized: view
select hosts_now.* replace (
    lastmod_lied or host in (select host from updated_urls where sitemap_has_lied) as lastmod_lied,
    if(host in (select host from reviewed_hosts), 0, coalesce(unreviewed_answers, 0) + coalesce(answers, 0))
        as unreviewed_answers
)
from hosts_now
left join (select host, count(*) as answers from last_responses group by host) using (host)
