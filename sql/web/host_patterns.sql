-- A host's URL patterns: first those that leave URLs unfetched, and then the most tried.
-- Grain: one row per pattern.
-- Reads: url_patterns
select pattern, verdict, tried, content, leads, repeats, useless, unfetched, example, count(*) over () as total
from url_patterns
where host = $host
order by verdict not in ('retired', 'alias'), tried + unfetched desc, pattern
limit $max_rows
