-- The pages to export: all that are live, or those changed or deleted since a time.
-- One with a new body but no new text comes too, since its links or images may differ.
-- Utility pages are hidden, and come only when they are the kind asked for.
-- A page of another kind, or one that does not meet the user's condition, counts as deleted.
-- Grain: one row per url.
-- Reads: documents, page_versions
-- Takes: matching_pages
select
    url, host, body_segment, body_hash, parse_segment, changed_at, duplicate_of, type,
    coalesce(page_kind, 'content') as kind,
    coalesce(page_kind, 'content') = coalesce($kind::text, page_kind, 'content')
        and (not $is_narrowed or url in (select url from matching_pages))
        and coalesce(
            if(hidden is null, searchable or $duplicates, hidden = 'utility' and $kind::text = 'utility'), false
        ) as is_live,
    if(searchable, 'filtered_out', coalesce(hidden, 'duplicate')) as reason,
    coalesce(changed_at > $since::timestamptz, true) as has_new_text
from documents
where (is_live or (was_searchable and $since::timestamptz is not null))
    and (has_new_text or (is_live and url in (select url from page_versions where accepted_at > $since::timestamptz)))
