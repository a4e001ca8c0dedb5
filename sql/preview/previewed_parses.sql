-- The parses of the next run on the hosts that a change reaches. A page that it does not reach parses as it did.
-- Grain: one row per url.
-- Reads: documents, neighbour_pages, reached_pages
-- Takes: fresh_parses, host_parses
-- Materialized: view
select fresh_parses.*, parse_segment as segment from fresh_parses join reached_pages using (url)
union all by name
select host_parses.* replace ($parser as parser, $version as parser_version)
from host_parses
semi join documents on documents.url = host_parses.url and parse_segment = segment
where $judges_neighbours and url in (select url from neighbour_pages)
