-- The patterns that gave content in earlier runs. One whose pages have since been judged to be none still counts,
-- unless its host has grown by a tenth and so knows better, as when a thread's posts turn out to have their own pages.
-- Grain: one row per host, is_earlier and pattern.
-- Reads: documents, host_figures, pattern_evidence
-- Materialized: view
select host, is_earlier, pattern
from (select host, is_earlier, pages, unnest(fruitful_patterns) as pattern from host_figures)
left join (select host, count(*) as pages_now from documents where searchable group by host) using (host)
left join pattern_evidence using (host, pattern)
where content >= 3 or coalesce(pages_now, 0) * 10 <= pages * 11
