-- Each URL's last response in the round, with the number of its retries.
-- Grain: one row per url.
-- Takes: round_responses
select
    url, host, fetched_at, outcome, reason, http_status, etag, last_modified, redirect_to, via, hops, size, seconds,
    content_type, body_hash, segment, file, file_row,
    count(*) filter (outcome = 'retry') over (partition by url) as retries
from round_responses
where not is_robots and is_sheet is not true
qualify row_number() over (partition by url order by fetched_at desc) = 1
