-- One waiting URL of each retired or inert pattern that has not been tried for a while, in case it has changed.
-- Grain: one row per url.
-- Reads: crawldb, rested_patterns
-- Only with: rested_patterns
-- Columns: url text
select distinct min_by(url, hash(url)) as url
from crawldb
join rested_patterns using (host)
where status = 'new' and excluded is null and list_contains(patterns, pattern)
group by host, pattern
