-- Why URLs are not in the index, with an example of each reason.
-- Grain: one row per reason.
-- Reads: budgeted_urls
select reason, count(*) as count, min_by(url, (depth, len(url), url)) as example
from budgeted_urls
where reason is not null
group by reason
order by count desc, reason
