-- The bodies that a compaction keeps.
-- Grain: one row per url, body_segment and body_hash.
-- Reads: documents, kept_versions
-- Materialized: view
select url, body_segment, body_hash from documents union select url, earlier_segment, body_hash from kept_versions
