-- The bodies that a compaction keeps: the accepted ones, and each held page's last, which `remove --held` may accept.
-- Grain: one row per url, body_segment and body_hash.
-- Reads: crawldb, documents, kept_versions, responses
-- Materialized: view
select url, body_segment, body_hash from documents
union
select url, earlier_segment, body_hash from kept_versions
union
select url, arg_max(segment, fetched_at), arg_max(body_hash, fetched_at)
from responses
where has_body and url in (select url from crawldb where held_since is not null and status = 'fetched')
group by url
