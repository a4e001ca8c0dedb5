-- How each URL answered, compared with what is stored for it.
-- A bot challenge, a maintenance page or a log-in form in place of a page, or a redirect to one, is a failed fetch.
-- Grain: one row per url.
-- Reads: hot_documents, last_responses, parsed_pages, round_urls
with interstitials as (
    select url, min(problem) as interstitial
    from (
        select url, problem from parsed_pages
        union all
        select url, problem from hot_documents anti join parsed_pages using (url) semi join round_urls using (url)
        union all
        select url, reason from round_urls anti join parsed_pages using (url)
    )
    where problem in ('bot_challenge', 'maintenance_page', 'login_required')
    group by url
),
compared as (
    select
        last_responses.*,
        coalesce(hot_documents.searchable, false) as was_searchable,
        round_urls.held_since,
        round_urls.failing_since,
        hot_documents.body_segment as earlier_body_segment,
        hot_documents.body_hash as earlier_body_hash,
        parsed_pages.problem,
        parsed_pages.text_hash,
        parsed_pages.text_hash is distinct from coalesce(earlier_text_hash, hot_documents.text_hash) as has_other_text,
        -- Where no page was before, a log-in form is just the site's log-in page.
        if(hot_documents.searchable or (outcome = 'ok' and interstitial != 'login_required'), interstitial, null) as failure
    from last_responses
    left join round_urls on round_urls.url = last_responses.url
    left join hot_documents on hot_documents.url = last_responses.url
    left join parsed_pages on parsed_pages.url = last_responses.url
    left join interstitials on interstitials.url
        = case outcome when 'ok' then last_responses.url when 'redirect' then last_responses.redirect_to end
),
judged as (
    select * replace (if(failure is null, outcome, 'failed') as outcome, coalesce(failure, reason) as reason)
    from compared
)
select
    * exclude (failure, failing_since, has_other_text),
    outcome = 'ok' and has_other_text as changed,
    -- A lost session or a missing browser says nothing of the page, however long it lasts.
    outcome = 'failed' and coalesce(reason, '') not in ('session_lost', 'session_unchecked', 'needs_browser')
        and coalesce(failing_since <= fetched_at - to_seconds($failing_grace), $failing_grace = 0) as has_failed_for_long
from judged
