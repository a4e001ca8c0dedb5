-- The URLs with their next fetch: the round's new rows of crawldb, but for their scores.
-- Grain: one row per url.
-- Reads: sitemap_trust
-- Takes: intervals
select * exclude (
    is_answered, was_edited, is_doubted, sitemap_lastmod, sitemap_says_changed, sitemap_says_unchanged, seconds
) replace (
    coalesce(seconds, interval_seconds) as interval_seconds,
    coalesce(sitemap_lastmod, lastmod) as lastmod,
    is_doubted as lastmod_doubted,
    case
        when is_answered then fetched_at + to_seconds(least({{outage_wait}}, case
            when reason = 'sent_back' then 0  -- it is excluded, and due as soon as a rule allows it
            -- First the very next run, then a minute, and on up to a day.
            when status = 'failed' then least(20 * (pow(4, least(failures, 20) - 1) - 1), 86400)
            when status = 'gone' then least(
                $settings.recrawl.gone_interval * pow(1.5, least(failures, 99) - 1), $settings.recrawl.max_interval
            )
            else coalesce(seconds, interval_seconds)
        end))
        when sitemap_says_changed then least(next_fetch_at, $as_of)
        -- Skip the refetch until the sitemap is next read, but download the page at least every max_interval.
        when sitemap_says_unchanged and status = 'fetched' and due_reason is null and outage_since is null
            and not is_sitemap and not interval_is_fixed
            then greatest(next_fetch_at, least(
                $now + to_seconds($sitemap_interval), downloaded_at + to_seconds($settings.recrawl.max_interval)
            ))
        else next_fetch_at
    end as next_fetch_at,
    case when not is_answered then coalesce(due_reason, if(sitemap_says_changed, 'sitemap', null)) end as due_reason,
    if(status = 'new', {{patterns_by_way}}, patterns) as patterns,
    {{excluded}} as excluded
)
from sitemap_trust
left join intervals using (url)
