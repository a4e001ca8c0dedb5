-- What an index lacks that holds the commits through $applied: the pages that changed since or were refused, and moved
-- anchors, verdicts and boosts. If $applied is null, it lacks every page.
-- Grain: one row per url.
-- Reads: documents, focus_pages
-- Takes: recent_changes, refused
with changed as (
    select url from recent_changes where commit > $applied::integer
    union all
    select url from refused
),
new_verdicts as (
    select url from focus_pages where verdict_commit > $applied::integer
),
judged as (
    select
        url, coalesce(page_kind, 'content') as kind, boost, parse_segment, anchor_segment,
        case
            when url in (select url from changed) then if(searchable, 'upsert', 'delete')
            when searchable is not true then null
            when $applied::integer is null or anchors_commit > $applied::integer then 'upsert'
            when url in (select url from new_verdicts) then 'upsert'
            when boost_commit > $applied::integer then 'boost'
        end as action
    from documents
)
select * from judged where action is not null
