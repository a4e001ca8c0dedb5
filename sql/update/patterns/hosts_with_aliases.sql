-- The hosts that have aliases, or a lesson that could make some.
-- Grain: one row per lesson or alias.
-- Reads: next_patterns, scored_urls
-- Materialized: view
select host from next_patterns where alias_regex is not null
union all
select host from scored_urls where status = 'new' and redirect_to is not null
