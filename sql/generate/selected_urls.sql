-- The best due URLs for one round: within their patterns' quotas and the budgets, and no more of a host than it could
-- serve in the round's time.
-- Grain: one row per url.
-- Reads: candidate_urls, host_states, pattern_evidence
with memberships as (
    select url, host, priority, unnest(patterns) as pattern
    from candidate_urls
    where $settings.patterns.learn and status = 'new' and not is_exempt
),
placed as (
    select
        url,
        -- Its pattern has only been useless so far.
        tried is not null and content + leads = 0 as is_doubtful,
        -- By hash, so that the first tries are spread over all that the pattern covers.
        row_number() over (partition by host, pattern order by priority desc, hash(url))
            > greatest(coalesce(quota, {{max_useless}}), 1) as is_over
    from memberships
    left join pattern_evidence using (host, pattern)
    where tried is null or quota is not null
),
within_quota as (
    select
        url, host, status = 'new' as is_new, depth, failures, is_sitemap, priority,
        lastmod is not null and status != 'new' and due_reason is null as awaits_sitemap,
        coalesce(is_doubtful, false) as is_doubtful
    from candidate_urls
    left join (select url, bool_or(is_over) as is_over, bool_or(is_doubtful) as is_doubtful from placed group by url)
        using (url)
    where is_over is not true
),
ranked_pages as (
    select
        url, host, is_new, depth, failures, is_doubtful, priority,
        -- Failing URLs go last, so that they cannot use up a host's round. url breaks ties, so a retry picks the same.
        row_number() over (partition by host order by failures > 0, is_doubtful, priority desc, depth, url) as place
    from within_quota
    -- A page waits for its host's sitemaps, which may say that it has not changed.
    where not is_sitemap and not (awaits_sitemap and host in (select host from candidate_urls where is_sitemap))
),
best_pages as (
    select url, host, is_new, depth, failures, is_doubtful, priority
    from ranked_pages
    left join host_states using (host)
    where place <= $per_host and (place - 2) * {{host_delay}} < $settings.fetch.round_seconds
    order by is_doubtful, priority desc, depth, place, url
    limit $top_n
),
affordable_pages as (
    select * from (
        select * from best_pages
        qualify not is_new
            or row_number() over (partition by is_new, host order by is_doubtful, priority desc, depth, url)
                <= least($budgets.total, $budgets.of_hosts[host])
    )
    qualify not is_new
        or row_number() over (partition by is_new order by is_doubtful, priority desc, depth, url) <= $budgets.total
),
some_sitemaps as (
    -- Ten at most, so that a large sitemap index does not hold every page back.
    select
        url, host, status = 'new' as is_new, 0 as depth, failures, false as is_doubtful, 'infinity'::double as priority
    from candidate_urls
    where is_sitemap
    qualify row_number() over (partition by host order by url) <= least($per_host, 10)
)
select url, host, priority, row_number() over (order by failures > 0, is_doubtful, priority desc, depth, url)
    as position
from (select * from some_sitemaps union all by name select * from affordable_pages)
qualify position <= $top_n
