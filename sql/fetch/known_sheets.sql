-- The style sheets that one fetch task's hosts have been asked for, oldest first. `via` is the address that was linked.
-- Grain: one row per via and fetched_at.
-- Reads: partition_list
-- Takes: stored_responses
select host, via, url, epoch(fetched_at) as fetched_at, styles
from stored_responses
where is_sheet and host in (select host from partition_list)
order by fetched_at
