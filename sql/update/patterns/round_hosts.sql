-- The hosts that the round fetched from or parsed.
-- Grain: one row per host.
-- Reads: fetch_results, parsed_pages
-- Materialized: view
select host from fetch_results union select host from parsed_pages
