-- The URLs, with the new and the readmitted ones that discovery asks for.
-- Grain: one row per url.
-- Reads: crawldb, new_urls, readmitted_urls
select * from crawldb anti join readmitted_urls using (url)
union all by name
select * from readmitted_urls
union all by name
select * replace (coalesce(filtered, if(link_verdict is null or is_allowed, null, 'harmful_link')) as excluded) from new_urls
