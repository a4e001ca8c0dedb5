-- The live page at a URL, or where that URL redirects. A copy and a utility page count, since a reader named them.
-- Grain: one row, or none. Its columns are among those of selected_pages.sql.
-- Reads: documents, redirect_targets
select
    url, host, body_segment, body_hash, parse_segment, changed_at, duplicate_of, type,
    coalesce(page_kind, 'content') as kind,
    true as is_live,
    true as has_new_text
from documents
where url = coalesce((select final_url from redirect_targets where url = $url), $url)
    and coalesce(hidden, 'utility') = 'utility'
    and body_segment is not null
