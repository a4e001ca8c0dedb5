-- The pages that one commit edits or removes because their site sent something else, as they were last parsed.
-- Grain: one row per url.
-- Reads: documents
-- Takes: replacements, outgoing_parses
-- Materialized: view
select
    documents.url, documents.host, replacements.commit,
    coalesce(edited_at, first_seen_at, documents.changed_at) as seen_at, replacements.changed_at as replaced_at,
    coalesce(documents.page_kind, 'content') as kind, outgoing_parses.title, text, documents.text_hash, fields,
    documents.body_hash,
    if(documents.type = 'html', null, concat(documents.parser, documents.parser_version)) as read_under
from outgoing_parses
join documents on documents.url = outgoing_parses.url and parse_segment = segment
join replacements on replacements.url = documents.url
