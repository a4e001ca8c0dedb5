-- The parameters and path parts that may change nothing: several of their URLs gave copies, or they are aliases.
-- Grain: one row per host and pattern.
-- Reads: pattern_evidence, tried_urls
select host, pattern, {{part_regex}} as alias_regex
from (select host, unnest(patterns) as pattern from tried_urls where outcome = 'copy' or redirect_to is not null)
group by host, pattern
having count(*) >= 3 and alias_regex is not null
union
select host, pattern, alias_regex from pattern_evidence where alias_regex is not null
