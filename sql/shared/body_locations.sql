-- Where the bodies of the wanted documents are stored.
-- Grain: one row per url.
-- Takes: wanted, stored_responses
-- Only with: wanted
-- Columns: url text, host text, body_hash text, size bigint, segment integer, file text, file_row bigint
select wanted.url, wanted.host, wanted.body_hash, size, segment, file, file_row
from wanted
join stored_responses on stored_responses.url = wanted.url
    and segment = body_segment
    and stored_responses.body_hash = wanted.body_hash
where has_body
qualify row_number() over (partition by wanted.url order by fetched_at desc) = 1
