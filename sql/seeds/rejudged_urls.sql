-- The known URLs of which the filters now say something else.
-- Grain: one row per url.
-- Reads: crawldb
-- Takes: refilter_results
select url, crawldb.host
from crawldb
join refilter_results as now using (url)
where crawldb.filtered is distinct from 'removed' and not is_added
    and (crawldb.filtered is distinct from now.filtered or crawldb.follow_only != now.follow_only)
