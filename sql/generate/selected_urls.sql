-- The best due URLs for one round: within their patterns' quotas and the budgets, and no more of a host than it could
-- serve in the round's time. A URL's `tier` grows by one as its yield for the time that it costs falls to a quarter.
-- Grain: one row per url.
-- Reads: candidate_urls, crawldb, host_states, pattern_evidence
with memberships as (
    select url, host, priority, is_exempt, unnest(patterns) as pattern
    from candidate_urls
    where $settings.patterns.learn and status = 'new' and depth > 0
),
placed as (
    select
        url,
        -- Under a focus, the way to the topic matters more.
        if($settings.focus.is_set and content + leads > 0, 1, yield) as yield,
        -- Beside the delay, a quick answer costs nothing.
        greatest(seconds / greatest({{own_delay}}, 0.5), 1) as cost,
        -- By hash, so that the first tries are spread over all that the pattern covers.
        not is_exempt and (tried is null or quota is not null)
            and row_number() over (partition by host, pattern, is_exempt order by priority desc, hash(url))
                > greatest(coalesce(quota, {{trial_size}}), 1) as is_over
    from memberships
    left join pattern_evidence using (host, pattern)
),
within_quota as (
    select
        url, host, status = 'new' as is_new, depth, failures, is_sitemap, priority,
        lastmod is not null and status != 'new' and due_reason is null as awaits_sitemap,
        coalesce(tier, 0) as tier
    from candidate_urls
    left join (
        select url, bool_or(is_over) as is_over, floor(log(4, max(cost) / min(yield) * 1.01)) as tier
        from placed
        group by url
    ) using (url)
    where is_over is not true
),
ranked_pages as (
    select
        url, host, is_new, depth, failures, tier, priority,
        -- Failing URLs go last, so that they cannot use up a host's round. url breaks ties, so a retry picks the same.
        row_number() over (partition by host order by failures > 0, tier, priority desc, depth, url) as place
    from within_quota
    -- A page waits for its host's sitemaps, which may say that it has not changed.
    where not is_sitemap and not (awaits_sitemap and host in (select host from candidate_urls where is_sitemap))
),
timely_pages as (
    select
        url, host, is_new, depth, failures, tier, priority, place,
        count_if(is_new) over (partition by host order by place) as new_place
    from ranked_pages
    left join host_states using (host)
    where place <= $per_host and (place - 2) * {{host_delay}} < $settings.fetch.round_seconds
),
spending as (
    -- The hosts that can spend scope.max_pages get equal parts of it. A focus spends it where the topic is.
    select host, count_if({{is_tried}}) as spent, ceil(($budgets.total + sum(spent) over ()) / count(*) over ()) as part
    from crawldb
    where $settings.scope.max_pages > 0 and not $settings.focus.is_set
        and host in (select host from timely_pages where is_new)
    group by host
),
best_pages as (
    select url, host, is_new, depth, failures, tier, priority, spent + new_place as turn
    from timely_pages
    left join spending using (host)
    where not is_new or new_place <= least($budgets.total, $budgets.of_hosts[host], part - spent)
    order by tier, priority desc, depth, place, url
    limit $top_n
),
affordable_pages as (
    select * exclude (turn) from best_pages
    qualify not is_new
        or row_number() over (partition by is_new order by turn, tier, priority desc, depth, url) <= $budgets.total
),
some_sitemaps as (
    -- Ten at most, so that a large sitemap index does not hold every page back.
    select
        url, host, status = 'new' as is_new, 0 as depth, failures, 0 as tier, 'infinity'::double as priority
    from candidate_urls
    where is_sitemap
    qualify row_number() over (partition by host order by url) <= least($per_host, 10)
)
select url, host, priority, row_number() over (order by failures > 0, tier, priority desc, depth, url)
    as position
from (select * from some_sitemaps union all by name select * from affordable_pages)
qualify position <= $top_n
