-- Where the exported pages' bodies are stored, with what is known of each page but its text, host by host.
-- Grain: one row per url.
-- Reads: page_versions, parses, responses
-- Takes: exported_pages, located_bodies
with versions_then as (
    select url, arg_max(body_hash, accepted_at) as body_hash
    from page_versions
    where accepted_at <= $since::timestamptz
    group by url
),
earlier_bodies as (
    -- For a page with a new body but the same text: the body that it had after a cursor's last round, or at a time.
    select url, file as earlier_file, file_row as earlier_row
    from responses
    where has_body and url in (select url from exported_pages where not has_new_text)
        and (round <= $rounds::integer or (url, body_hash) in (select (url, body_hash) from versions_then))
    qualify row_number() over (partition by url order by fetched_at desc) = 1
),
described as (
    select
        parses.url, title, language, fields, exported_pages.type, exported_pages.kind, changed_at, duplicate_of
    from parses
    join exported_pages on exported_pages.url = parses.url and exported_pages.parse_segment = parses.segment
)
select located_bodies.host, file, file_row, earlier_file, earlier_row, described.*
from located_bodies
join described using (url)
left join earlier_bodies using (url)
order by located_bodies.host, file, file_row
