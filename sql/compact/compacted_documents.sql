-- The documents, pointing to the segment that a compaction wrote.
-- Grain: one row per url.
-- Reads: documents
-- Materialized: view
select * replace (
    if(body_segment is null, null, $segment) as body_segment,
    if(parse_segment is null, null, $segment) as parse_segment,
    if(anchor_segment is null, null, $segment) as anchor_segment
)
from documents
