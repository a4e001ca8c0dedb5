-- Where the stored bodies of the documents in {{wanted}} lie.
-- Grain: one row per url.
create or replace table located as
select wanted.url, wanted.host, wanted.body_hash, size, segment, file, file_row
from {{wanted}} as wanted
join stored_responses on stored_responses.url = wanted.url
    and segment = body_segment
    and stored_responses.body_hash = wanted.body_hash
where has_body
qualify row_number() over (partition by wanted.url order by fetched_at desc) = 1
