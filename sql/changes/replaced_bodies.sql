-- Where the earlier bodies of edited pages are stored, unless today's parser would read them the same.
-- Grain: one row per url and commit.
-- Reads: page_versions, replaced_pages, responses
-- Takes: edited
-- Only with: edited
-- Columns: url text, commit integer, file text, file_row bigint
with wanted as (
    select url, commit, body_hash from replaced_pages
    where (url, commit) in (select (url, earlier_commit) from edited)
        and read_under is distinct from concat($parser, $version)
)
select wanted.url, commit, file, file_row
from wanted
join page_versions on page_versions.url = wanted.url and page_versions.body_hash = wanted.body_hash
join responses on responses.url = wanted.url and responses.body_hash = wanted.body_hash and segment = body_segment
where has_body
qualify row_number() over (partition by wanted.url, commit order by fetched_at desc) = 1
