-- The URLs with their ranks as scores.
-- Grain: one row per url.
-- Reads: crawldb, nodes
-- Takes: ranks
-- Materialized: view
select crawldb.* replace (coalesce(rank, 0) as score, 0 as paid)
from crawldb
left join nodes using (url)
left join ranks using (node)
