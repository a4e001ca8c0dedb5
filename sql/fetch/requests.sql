-- What one fetch task has yet to ask for, best first. An earlier try of the task may have saved some answers.
-- Grain: one row per url.
-- Reads: documents, partition_list
-- Takes: saved_responses
with tried as (
    select url, count(*) filter (outcome = 'retry') as retries, bool_or(outcome != 'retry') as is_answered
    from saved_responses
    where not is_robots
    group by url
)
select
    url, host, unit, body_hash, found_via, tries + coalesce(retries, 0) as tries,
    if(is_shell, null, etag) as etag, if(is_shell, null, last_modified) as last_modified
from partition_list
left join tried using (url)
-- A 304 would leave nothing to render.
left join (select url, true as is_shell from documents where problem = 'needs_javascript') using (url)
where is_answered is not true
-- What has already failed goes last, so that it cannot get the host given up again.
order by partition_list.tries > 0, position
