-- One screenful of the URLs behind a count, each with the number of them all.
-- Grain: one row per url.
-- Reads: budgeted_urls
with wanted as (
    select url, reason, fetched_at, is_seed
    from budgeted_urls
    where ($reason = '' or reason = $reason)
        and ($host = '' or host = $host)
        and case $only
            when 'failing' then status = 'failed'
            when 'waiting' then status = 'new'
            when 'held' then held_since is not null
            when 'seeds' then is_seed
            else true
        end
)
select *, (select count(*) from wanted) as total
from wanted
where url > $after
order by url
limit $max_rows
