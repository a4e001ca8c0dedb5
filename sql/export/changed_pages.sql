-- The pages that the log names after a cursor's commit, and those with a new body, whose links or images may differ.
-- Grain: one row per url.
-- Reads: change_log, responses, selected_pages
with last_changes as (
    select url, max(commit) > $commit as is_logged, arg_max(reason, commit) filter (change = 'removed') as why_removed
    from change_log
    group by url
),
new_bodies as (
    select url, body_hash from responses where has_body and round > $rounds
)
select selected_pages.* replace (
    if(reason = 'filtered_out', reason, coalesce(why_removed, reason)) as reason,
    $wants_all or coalesce(is_logged, false) as has_new_text
)
from selected_pages
left join last_changes using (url)
where $wants_all or is_logged or (is_live and (url, body_hash) in (select (url, body_hash) from new_bodies))
