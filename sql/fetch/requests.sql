-- What one fetch task has yet to ask for, best first. An earlier try of the task may have saved some answers.
-- Grain: one row per url.
-- Reads: partition_list
-- Takes: saved_responses
with tried as (
    select url, count(*) filter (outcome = 'retry') as retries, bool_or(outcome != 'retry') as is_answered
    from saved_responses
    where not is_robots and is_sheet is not true
    group by url
)
select
    url, host, unit, body_hash, found_via, tries + coalesce(retries, 0) as tries, etag, last_modified
from partition_list
left join tried using (url)
where is_answered is not true
-- What has already failed goes last, so that it cannot get the host given up again.
order by partition_list.tries > 0, position
