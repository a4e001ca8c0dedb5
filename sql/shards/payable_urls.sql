-- The URLs that links may pay. One of a closed shard is taken to be such a URL, unless its host is refused. If it is
-- not, its shard gives the cash back to all.
-- Grain: one row per url.
-- Reads: merged_urls, unknown_urls
-- Takes: refused_hosts
-- Materialized: view
select url from merged_urls where excluded is null
union all
select url from unknown_urls anti join refused_hosts using (host) where not is_open
