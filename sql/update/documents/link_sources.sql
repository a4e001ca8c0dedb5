-- The parses whose links the round needs: the present one of each page that it met, and the one that it replaced.
-- Grain: one row per url and segment.
-- Reads: accepted_parses, documents, fetch_results, proposed_documents
select url, parse_segment as segment, true as is_current from accepted_parses
union all
select url, parse_segment, url not in (select url from proposed_documents where is_changed)
from documents
where parse_segment is not null and url in (select url from fetch_results union all select url from accepted_parses)
