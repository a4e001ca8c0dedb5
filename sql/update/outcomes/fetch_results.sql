-- How each URL answered, compared with what is stored for it, and whether that drops its page.
-- A bot challenge, a maintenance page or a log-in form in place of a page, or a redirect to one, is a failed fetch.
-- Grain: one row per url.
-- Reads: documents, last_responses, parsed_pages, round_urls
with stored as (
    select url, searchable, problem, text_hash from documents semi join round_urls using (url)
),
interstitials as (
    select url, min(problem) as interstitial
    from (
        select url, problem from parsed_pages
        union all
        select * from (select url, problem from stored union all select url, reason from round_urls)
        anti join parsed_pages using (url)
    )
    where problem in {{interstitials}}
    group by url
),
compared as (
    select
        answer.url, answer.host, fetched_at, http_status, etag, last_modified, redirect_to, via, hops, size, retries,
        seconds, coalesce(searchable, false) as was_searchable,
        -- Where no page was before, a log-in form is just the site's log-in page.
        if(searchable or (answer.outcome = 'ok' and interstitial != 'login_required'), interstitial, null) as failure,
        if(failure is null, answer.outcome, 'failed') as judged_outcome,
        coalesce(failure, answer.reason) as judged_reason,
        parsed_pages.text_hash is distinct from coalesce(earlier_text_hash, stored.text_hash) as has_other_text,
        coalesce(failing_since, fetched_at) <= fetched_at - to_seconds($settings.recrawl.failing_grace) as is_past_grace
    from last_responses as answer
    left join round_urls on round_urls.url = answer.url
    left join stored on stored.url = answer.url
    left join parsed_pages on parsed_pages.url = answer.url
    left join interstitials
        on interstitials.url = case answer.outcome when 'ok' then answer.url when 'redirect' then answer.redirect_to end
)
select
    url, host, fetched_at, http_status, etag, last_modified, redirect_to, via, hops, size, retries, was_searchable,
    seconds, judged_outcome as outcome, judged_reason as reason, outcome = 'ok' and has_other_text as changed,
    outcome in ('gone', 'blocked', 'skipped', 'redirect')
        -- A lost session or a missing browser says nothing of the page, however long it lasts.
        or outcome = 'failed' and is_past_grace
            and coalesce(reason, '') not in ('session_lost', 'session_unchecked', 'needs_browser') as is_dropped
from compared
