-- The exported pages with their text, and a marked row for each deleted one.
-- Grain: one row per url.
-- Reads: documents, parses
-- Takes: exported_pages
-- Materialized: view
select
    documents.url, title, text, language, documents.type, fields::json as fields, boost, duplicate_of,
    near_duplicate_of, changed_at, coalesce(documents.page_kind, 'content') as kind, false as deleted
from parses
join documents on documents.url = parses.url and documents.parse_segment = parses.segment
where documents.url in (select url from exported_pages where is_live)
union all by name
select url, changed_at, true as deleted from documents where url in (select url from exported_pages where not is_live)
