-- Where the responses for a WARC file are stored: the exported pages' bodies, and the redirects that lead to them.
-- Grain: one row per url.
-- Reads: redirect_targets, responses
-- Takes: located_bodies
with leading_here as (
    select url from redirect_targets where final_url in (select url from located_bodies)
),
redirects as (
    select file, file_row from responses
    semi join leading_here using (url)
    where outcome = 'redirect' and is_sheet is not true
    qualify row_number() over (partition by url order by fetched_at desc) = 1
)
select file, file_row from (select file, file_row from located_bodies union all select * from redirects)
order by file, file_row
