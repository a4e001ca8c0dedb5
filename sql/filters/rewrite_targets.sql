-- The unknown URLs that a changed rewrite turns known ones into, as shared/new_urls takes them.
-- Grain: one row per url.
-- Reads: crawldb
-- Takes: refilter_results
select
    rewritten_to as url, bool_or(is_sitemap) as is_sitemap, min(metadata) as metadata, min(depth) as depth, 0 as barren,
    null::text as anchor
from refilter_results
join crawldb using (url)
where rewritten_to not in (select url from crawldb) and crawldb.filtered is distinct from 'removed'
group by rewritten_to
