-- The versions whose bodies are still stored, and each page's present one.
-- Grain: one row per url and accepted_at.
-- Reads: page_versions, responses
-- Takes: found_documents
with stored as (
    select * from page_versions
    where body_hash is null
        or (url, body_segment, body_hash) in (select (url, segment, body_hash) from responses where has_body)
)
select * from stored
union all by name
select url, host, $now as accepted_at, body_segment, body_hash
from found_documents
anti join (select url, arg_max_null(body_hash, accepted_at) as body_hash from stored group by url)
    using (url, body_hash)
