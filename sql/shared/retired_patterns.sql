-- Each host's retired patterns, and the narrow ones that are proven to lead to content.
-- Grain: one row per host with a retired pattern.
-- Reads: pattern_evidence
-- Materialized: view
select
    host, list(pattern) filter (quota = 0) as retired,
    list(pattern) filter (leads * 2 >= tried and {{is_narrow}}) as proven
from pattern_evidence
group by host
having bool_or(quota = 0)
