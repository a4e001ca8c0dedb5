-- The pages that one commit `added` to the searchable ones, `edited` or `removed`, and those that it gave another body.
-- A page is `reparsed` if a new template, setting or version changed its text or kind while the site did not.
-- Grain: one row per url.
-- Reads: documents
-- Takes: later_documents, later_urls
with compared as (
    select
        url, later.host, later.content_hash, later.changed_at, later.hidden, later.duplicate_of, later.verdict,
        earlier.was_searchable, later.last_title as title, later.body_segment, later.body_hash,
        if(earlier.searchable, earlier.last_title, null) as previous_title,
        if(earlier.searchable, earlier.content_hash, null) as previous_hash,
        later.body_hash is distinct from earlier.body_hash as has_other_body, earlier.parse_segment as earlier_segment,
        case
            when later.searchable != coalesce(earlier.searchable, false) then if(later.searchable, 'added', 'removed')
            when not later.searchable then null
            when later.content_hash is not distinct from earlier.content_hash
                then if(coalesce(later.page_kind, 'content') = coalesce(earlier.page_kind, 'content'), null, 'reparsed')
            when later.edited_at is distinct from earlier.edited_at then 'edited'
            else 'reparsed'
        end as change
    from later_documents as later
    left join documents as earlier using (url)
    where change is not null or has_other_body
)
select
    url, compared.host, $commit as commit, $round as round,
    if(change = 'reparsed', $now, changed_at) as changed_at, change,
    case
        when change = 'added' then if(was_searchable, 'returned', 'new')
        when change = 'edited' then 'content_changed'
        when change = 'reparsed' then 'reparsed'
        when excluded is not null then excluded
        when duplicate_of is not null then if(verdict = 'view', 'view', 'duplicate')
        when hidden = 'deleted' and status != 'fetched' then coalesce(reason, status)
        else coalesce(hidden, 'near_duplicate')
    end as reason,
    content_hash, score, title, previous_title, previous_hash,
    has_other_body, $now as accepted_at, body_segment, body_hash, earlier_segment
from compared
left join later_urls using (url)
