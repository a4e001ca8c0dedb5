-- Each URL's status, validators and record of failures after its answer. A URL that got none keeps them.
-- Grain: one row per url.
-- Reads: fetch_results, reached_urls
-- Materialized: view
with answers as (
    select
        *, outcome != 'retry' as is_answered, outcome in ('ok', 'unchanged') as is_alive,
        http_status is not distinct from 304 as is_not_modified
    from fetch_results
)
select
    known.* replace (
        case
            when is_answered is not true then status
            when is_alive then 'fetched'
            when outcome = 'redirect' then 'redirected'
            else outcome
        end as status,
        if(is_answered, answers.reason, known.reason) as reason,
        if(is_answered, answers.http_status, known.http_status) as http_status,
        if(is_answered, answers.fetched_at, known.fetched_at) as fetched_at,
        if(is_alive and not is_not_modified, answers.fetched_at, downloaded_at) as downloaded_at,
        if(is_alive, coalesce(answers.etag, if(is_not_modified, known.etag, null)), known.etag) as etag,
        if(
            is_alive, coalesce(answers.last_modified, if(is_not_modified, known.last_modified, null)),
            known.last_modified
        ) as last_modified,
        if(is_answered and outcome != 'failed', answers.redirect_to, known.redirect_to) as redirect_to,
        if(is_answered, seconds, fetch_seconds) as fetch_seconds,
        if(is_answered, 0, tries + coalesce(retries, 0)) as tries,
        case
            when is_answered is not true then failures
            when outcome in ('failed', 'gone') then if(status = outcome, failures, 0) + 1
            else 0
        end as failures,
        case
            when is_answered is not true then failing_since
            when outcome = 'failed' then coalesce(failing_since, answers.fetched_at)
        end as failing_since,
        if(changed or (is_alive and held_since is not null), null, outage_since) as outage_since,
        -- What it paid along the links of an earlier body cannot be taken back along the new one's.
        if(is_dropped or outcome = 'ok', 0, paid) as paid
    ),
    coalesce(is_answered, false) as is_answered,
    coalesce(changed and was_searchable, false) as was_edited
from reached_urls as known
left join answers using (url)
