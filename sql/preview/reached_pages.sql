-- The pages that changed settings can reach: by themselves, or through a template. Past a limit, only some are read.
-- Grain: one row per url.
-- Reads: documents
-- Takes: touched_pages, newly_stale
select
    url, host, body_segment, body_hash, parse_segment,
    row_number() over (order by url != $first_url, md5(url)) <= $max_rows as is_read
from documents
where body_segment is not null and url in (select url from touched_pages union all select url from newly_stale)
