-- How each host is doing. It is down if it was given up, or if next to none of its tried URLs works.
-- `reason` and `example` are those of its commonest trouble, and `place` puts the worst first.
-- Grain: one row per host.
-- Reads: crawldb, documents, host_states, retired_patterns, urls_beyond_budget
with wanted as (
    select * from crawldb where excluded is null and not is_added
),
judged as (
    select
        url, wanted.host, is_seed, depth, status, searchable, searchable or was_searchable as was_page,
        limit_reason is not null as is_beyond_budget,
        if(status = 'new', {{passed_over}} is null and not is_beyond_budget, status = 'failed' or next_fetch_at <= $now)
            as is_waiting,
        -- A sitemap, a feed and a redirect within the crawl say nothing either way.
        status != 'new' and not is_sitemap and coalesce(hidden, '') not in ('feed', 'sitemap')
            and not (status = 'redirected' and redirect_to in (select url from wanted)) as is_tried,
        case
            -- A dead link is the fault of the page that has it. A seed or a page that has gone is the host's.
            when status = 'gone' and depth > 0 and was_page is not true then 'dead_link'
            when status != 'fetched' then coalesce(reason, status)
            when held_since is not null then 'deletion_held'
            when hidden not in ('follow_only', 'utility', 'meta_refresh') and not follow_only then hidden
        end as trouble
    from wanted
    left join documents using (url)
    left join (select url, limit_reason from urls_beyond_budget) using (url)
    left join retired_patterns on retired_patterns.host = wanted.host
),
counted as (
    select
        host,
        count(*) filter (searchable) as pages,
        count(*) as known_urls,
        count(*) filter (is_waiting) as waiting,
        count(*) filter (is_beyond_budget) as beyond_budget,
        count(*) filter (status = 'failed') as failing,
        count(*) filter (is_tried) as tried,
        count(*) filter (is_tried and trouble is null) as working,
        count(*) filter (is_tried and trouble != 'dead_link') as troubled,
        bool_or(is_seed) as is_seeded,
        coalesce(bool_or(was_page), false) as had_pages
    from judged
    group by host
),
troubles as (
    select host, trouble, min_by(url, (depth, len(url), url)) as example
    from judged
    where is_tried and trouble != 'dead_link'
    group by host, trouble
    qualify row_number() over (partition by host order by bool_or(status = 'failed') desc, count(*) desc, trouble) = 1
),
first_urls as (
    select host, min_by(url, (depth, len(url), url)) as first_url from judged group by host
)
select
    counted.*,
    -- A pause that the server asked for is no failure.
    coalesce(pauses > 0 and pause_reason != 'retry_after' and waiting > 0, false)
        or (troubled > 0 and (working = 0 or failing >= $down_share * tried)) as is_down,
    case when pauses > 0 and waiting > 0 then pause_reason else trouble end as reason,
    coalesce(example, first_url) as example,
    row_number() over (order by is_down desc, failing / greatest(tried, 1) desc, pages > 0, pages desc, host) as place
from counted
left join troubles using (host)
left join first_urls using (host)
left join host_states using (host)
