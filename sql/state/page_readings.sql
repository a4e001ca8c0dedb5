-- Each page as it was last parsed before each commit that replaced it, and as it is now, after every commit.
-- Grain: one row per url and commit.
-- Reads: documents, parses, replaced_pages
select * from replaced_pages
union all by name
select
    documents.url, documents.host, {{present}} as commit, coalesce(edited_at, first_seen_at, changed_at) as seen_at,
    coalesce(documents.page_kind, 'content') as kind, title, text, documents.text_hash, fields, documents.body_hash
from parses
join documents on documents.url = parses.url and parse_segment = segment
where searchable or hidden is null and documents.url in (select url from replaced_pages)
