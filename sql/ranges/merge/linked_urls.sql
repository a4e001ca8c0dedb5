-- The range's known URLs that links bring more than cash, as update/discovery takes them.
-- Grain: one row per url.
-- Reads: crawldb, discovered_urls
select crawldb.*
from crawldb
join discovered_urls as link using (url)
where link.depth < crawldb.depth or link.barren < crawldb.barren or link.lastmod is not null
    or link.is_sitemap or link.is_listed or link.link_verdict > coalesce(crawldb.link_verdict, 0)
