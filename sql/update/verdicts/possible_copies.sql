-- The judged pages of content that have no sentence to themselves.
-- Grain: one row per page.
-- Reads: page_verdicts
-- Materialized: view
select rank from page_verdicts where verdict in ('content', 'variant', 'alike') and may_be_copy
