-- Where the bodies of the edited pages' readings are stored, but for files that today's parser would read the same.
-- A body `stands_alone` if it is its page's first, or if in its time an unedited page of its host was refetched.
-- Grain: one row per url and commit.
-- Reads: change_log, documents, page_versions, replaced_pages, responses
-- Takes: edited
-- Only with: edited
-- Columns: url text, commit integer
-- Columns: body struct(file text, file_row bigint, fetched_at timestamptz, stands_alone boolean)
with wanted as (
    select url, replaced_pages.host, commit, body_hash, round as replaced_in
    from replaced_pages
    left join change_log using (url, commit)
    where (url, commit) in (select (url, earlier_commit) from edited)
        and read_under is distinct from concat($parser, $version)
    union all
    select url, host, {{present}}, body_hash, null
    from documents
    where type = 'html' and url in (select url from edited)
),
first_readings as (
    select url, min(commit) as first_commit from replaced_pages group by url
),
steady_rounds as (
    select documents.host, list(distinct round) as rounds
    from responses
    join documents using (url)
    where searchable and type = 'html' and outcome in ('ok', 'unchanged') and round > first_round
        and url not in (select url from first_readings)
    group by documents.host
),
located as (
    select wanted.*, file, file_row, fetched_at, round as fetched_in
    from wanted
    join page_versions on page_versions.url = wanted.url and page_versions.body_hash = wanted.body_hash
    join responses on responses.url = wanted.url and responses.body_hash = wanted.body_hash and segment = body_segment
    where has_body
    qualify row_number() over (partition by wanted.url, commit order by fetched_at desc) = 1
)
select url, commit, {
    'file': file, 'file_row': file_row, 'fetched_at': fetched_at,
    'stands_alone': commit = first_commit
        or len([one for one in rounds if one >= fetched_in and one < coalesce(replaced_in, one + 1)]) > 0
} as body
from located
left join first_readings using (url)
left join steady_rounds using (host)
