-- The URLs to fetch in spite of their patterns before a run ends, each the newest of a group that might be different:
-- a narrower pattern that has hardly been tried, or a closed one that has new URLs or has rested for a day.
-- Small groups share an allowance for the day, which grows as the root of the site's size.
-- Grain: one row per url.
-- Reads: aliased_urls, closed_patterns, next_patterns, round_log
-- Only with: closed_patterns
-- Columns: url text
with allowances as (
    select
        host, 4 + sqrt(count_if(status = 'fetched')) // 2 - count(*) filter (sampled_at > $now - interval 1 day)
            as allowance
    from aliased_urls
    where host in (select host from closed_patterns)
    group by host
),
memberships as (
    select url, host, found_round, redirect_to is not null as is_alias, unnest(patterns) as pattern
    from aliased_urls
    where status = 'new' and excluded is null and sampled_at is null and (is_alias or not {{is_exempt}})
        and host in (select host from allowances)
),
sampled_today as (
    select distinct host, unnest(patterns) as pattern, true as was_sampled
    from aliased_urls
    where sampled_at > $now - interval 1 day
),
refused as (
    select distinct url, host from memberships semi join closed_patterns using (host, pattern, is_alias)
),
groups as (
    select
        host, pattern, count(*) as waiting, max(found_round) as round,
        min_by(url, (-found_round, hash(url)), 8) as urls,
        pattern not like '%?%' and pattern not like '%"' as is_folder,
        regexp_matches(pattern, '\?\*[^=]*$') as is_parameter
    from memberships
    semi join refused using (url)
    -- Where the path has been fetched, only the query is in doubt.
    where contains(pattern, '?')
        or split_part(url, '?', 1) not in (select url from aliased_urls where status = 'fetched')
    group by host, pattern
),
wanted as (
    select
        urls, host, waiting, is_folder, is_parameter, coalesce(tried, 0) < 2 and was_sampled is null as is_untried,
        is_alias is not null and was_sampled is null and coalesce(last_tried_at <= $as_of - interval 1 day, true)
            as has_rested,
        -- Filters combine into many patterns, so only a section or its single parameter can claim a sample.
        is_untried and waiting >= 8 and (is_folder or is_parameter and pattern not like '/*%')
            and waiting * 10 >= all_waiting as is_large
    from groups
    join (select host, count(*) as all_waiting from refused group by host) using (host)
    left join next_patterns using (host, pattern)
    left join closed_patterns using (host, pattern)
    left join sampled_today using (host, pattern)
    left join round_log using (round)
    where has_rested or is_untried and (waiting > 1 or is_folder or is_parameter)
        or not is_alias and finished_at >= last_tried_at
)
select distinct unnest(urls[:if(is_large, sqrt(waiting) // 2 + 1, 1)::integer]) as url
from wanted
join allowances using (host)
qualify has_rested or is_large
    or row_number() over (
        partition by host
        order by is_untried and (is_folder or is_parameter) desc, is_untried desc, waiting desc, urls
    ) <= allowance
