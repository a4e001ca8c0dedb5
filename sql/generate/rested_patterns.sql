-- The retired and inert patterns that were last tried over a day before the run began.
-- Grain: one row per host and pattern.
-- Reads: pattern_evidence
-- Materialized: view
select host, pattern from pattern_evidence
where (quota = 0 or inert_regex is not null) and coalesce(last_tried_at <= $as_of - interval 1 day, true)
