-- The pages that differ from what they were at commit $after, with the commit of their reading then, if that is kept.
-- One that came and went meanwhile is left out. With $wants_all, every page is new.
-- Grain: one row per url.
-- Reads: change_log, documents, replaced_pages
with logged as (
    select
        url, arg_min(change, commit) as first_change, arg_min(previous_hash, commit) as hash_then,
        arg_max(reason, commit) as last_reason, arg_max(coalesce(title, previous_title), commit) as title,
        max(changed_at) as changed_at
    from change_log
    where commit > $after and change != 'reparsed'
    group by url
),
replaced as (
    select url, min(commit) as commit from replaced_pages where commit > $after group by url
)
select
    url, documents.host, coalesce(page_kind, 'content') as kind, title,
    coalesce(logged.changed_at, documents.changed_at) as changed_at,
    case
        when $wants_all or first_change = 'added' then if(searchable, 'added', null)
        when first_change is null then null
        when not searchable then 'removed'
        when replaced.commit is not null or first_change = 'edited' then 'edited'
        when content_hash != hash_then then 'added'
    end as change,
    if(change = 'removed', last_reason, null) as reason,
    if(change = 'added', null, replaced.commit) as earlier_commit
from documents
left join logged using (url)
left join replaced using (url)
where change is not null and ($url is null or url = $url)
