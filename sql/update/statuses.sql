-- Apply the round's answers and findings to the URLs that it touched, and merge them with the rest.
-- Grain: one row per url.
create or replace table updated as
with joined as (
    select
        old.*,
        answers as answer,
        found as finding,
        coalesce(answers.outcome != 'retry', false) as is_answered,
        coalesce(answers.outcome in ('ok', 'unchanged'), false) as is_alive,
        is_alive and not answers.is_held as is_renewed,
        intervals.seconds as alive_interval
    from (select * from touched union all by name select * from new_urls) as old
    left join answers on answers.url = old.url
    left join found on found.url = old.url
    left join intervals on intervals.url = old.url
),
answered as (
    select
        * replace (
            case
                when not is_answered then status
                when is_alive then 'fetched'
                else if(answer.outcome = 'redirect', 'redirected', answer.outcome)
            end as status,
            if(is_answered, answer.reason, reason) as reason,
            if(is_answered, answer.http_status, http_status) as http_status,
            if(is_answered, answer.fetched_at, fetched_at) as fetched_at,
            if(is_renewed and answer.http_status is distinct from 304, answer.fetched_at, downloaded_at) as downloaded_at,
            if(is_renewed, coalesce(answer.etag, if(answer.http_status = 304, etag, null)), etag) as etag,
            if(is_renewed, coalesce(answer.last_modified, if(answer.http_status = 304, last_modified, null)),
                last_modified) as last_modified,
            if(is_answered and answer.outcome != 'failed', answer.redirect_to, redirect_to) as redirect_to,
            if(is_answered, 0, tries + coalesce(answer.retries, 0)) as tries,
            case
                when not is_answered then failures
                when answer.outcome in ('failed', 'gone') then if(status = answer.outcome, failures, 0) + 1
                else 0
            end as failures,
            case
                when not is_answered then failing_since
                when answer.outcome = 'failed' then coalesce(failing_since, answer.fetched_at)
            end as failing_since,
            case
                when not is_answered or (answer.outcome = 'failed' and not answer.is_dropped) then held_since
                when answer.is_held then coalesce(held_since, answer.fetched_at)
            end as held_since,
            if(is_answered, null, due_reason) as due_reason,
            coalesce(alive_interval, interval_seconds) as interval_seconds,
            -- What it paid along the links of an earlier body cannot be taken back along the new one's.
            if(answer.is_dropped or (is_renewed and answer.outcome = 'ok'), 0, paid) as paid,
            coalesce(coalesce(finding.lastmod, lastmod) = lastmod and (
                lastmod_doubted
                or (is_renewed and answer.changed and answer.was_searchable and due_reason is distinct from 'sitemap')
            ), false) as lastmod_doubted,
            least(depth, finding.depth) as depth,
            least(barren, finding.barren) as barren,
            is_sitemap or coalesce(finding.is_sitemap, false) as is_sitemap
        ),
        coalesce(finding.lastmod != lastmod, finding.lastmod > fetched_at, false) and not is_answered as lastmod_moved
    from joined
),
scheduled as (
    select
        * replace (
            case
                when is_answered then fetched_at + to_seconds(case
                    when answer.is_held then least($hold_seconds, 86400)
                    -- First the very next run, then a minute, and on up to a day.
                    when status = 'failed' then least(20 * (pow(4, least(failures, 20) - 1) - 1), 86400)
                    when status = 'gone' then least($gone_interval * pow(1.5, least(failures, 99) - 1), $max_interval)
                    else interval_seconds
                end)
                when lastmod_moved and status != 'new' then least(next_fetch_at, $as_of)
                -- A lastmod that stands still vouches for the page until the sitemap is next read.
                when finding.lastmod <= fetched_at and status = 'fetched' and due_reason is null and held_since is null
                    and not is_sitemap and not interval_is_fixed and not lastmod_doubted
                    and host not in (select host from hosts_now where lastmod_lied)
                    then greatest(next_fetch_at, least(
                        $now + to_seconds($sitemap_interval), downloaded_at + to_seconds($max_interval)
                    ))
                else next_fetch_at
            end as next_fetch_at,
            if(lastmod_moved and status != 'new', coalesce(due_reason, 'sitemap'), due_reason) as due_reason,
            coalesce(finding.lastmod, lastmod) as lastmod
        )
    from answered
)
select * exclude (answer, finding, is_answered, is_alive, is_renewed, alive_interval, lastmod_moved) replace (
    {{excluded}} as excluded
)
from scheduled;

-- A filter on is_updated spares a query the scan of every other URL.
create or replace {{storage}} merged as
select *, false as is_updated from crawldb anti join touched using (url)
union all by name
select *, true as is_updated from updated
