-- The stored pages that the next run parses again. One `is_doubted` even if none of its own settings has changed.
-- Grain: one row per url.
-- Reads: documents, parses
select
    documents.url, documents.host, own_settings,
    stale or documents.parser_version is distinct from $version or documents.error is not null as is_doubted
from documents
left join parses on parses.url = documents.url and segment = parse_segment
where documents.body_segment is not null
    and documents.url in (select url from documents where {{needs_reparse}})
