-- The responses that a compaction keeps: the bodies that are still needed, and each URL's recent fetches.
-- A style sheet's last body is kept for as long as those.
-- Grain: one row per file and file_row.
-- Reads: kept_bodies, responses
with numbered as (
    select
        file, file_row, fetched_at, is_sheet is true and has_body as is_sheet_body,
        has_body and needed.url is not null as is_live,
        row_number() over (partition by responses.url order by fetched_at desc) as age
    from responses
    left join kept_bodies as needed
        on needed.url = responses.url and body_segment = segment and needed.body_hash = responses.body_hash
)
select file, file_row, is_live or (is_sheet_body and age = 1) as is_live
from numbered
where numbered.is_live or (age <= $max_fetches and fetched_at > $since)
