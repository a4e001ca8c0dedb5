-- The hosts whose patterns are counted again: the reviewed ones, and those whose stored pages were parsed again.
-- Grain: one row per host.
-- Reads: parsed_pages, reviewed_hosts
select host from reviewed_hosts union select host from parsed_pages where body_segment != parse_segment
