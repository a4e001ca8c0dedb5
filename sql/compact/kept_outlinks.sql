-- The links of each page's present parse.
-- Grain: one row per from_url and to_url.
-- Reads: documents, outlinks
-- Materialized: view
select * from outlinks semi join documents on url = from_url and parse_segment = segment
