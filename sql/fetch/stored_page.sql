-- The stored response of one URL, for a fetch that may replace it.
-- Grain: one row, or none.
-- Reads: documents
-- Takes: stored_responses
select
    body, coalesce(content_type, '') as content_type, rendered, coalesce(detail, '') as detail,
    coalesce(text_length, 0) as text_length
from stored_responses
join documents using (url, body_hash)
where url = $url and segment = body_segment and has_body
order by fetched_at desc
limit 1
