-- The parameters and path parts that may change nothing: several of their URLs gave copies, or they were inert so far.
-- Grain: one row per host and pattern.
-- Reads: pattern_evidence, tried_urls
select host, pattern, {{part_regex}} as inert_regex
from (select host, unnest(patterns) as pattern from tried_urls where verdict in ('copy', 'redirect'))
group by host, pattern
having count(*) >= 3 and inert_regex is not null
union
select host, pattern, inert_regex from pattern_evidence where inert_regex is not null
