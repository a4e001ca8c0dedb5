-- What each fetched URL of the round's hosts gave.
-- `alike` is a page that differs from an earlier one only in numbers or in words from its URL, and is either dated or
-- was found on a page of its own shape. One that a list of another shape leads to is content, as a catalogue's are.
-- Grain: one row per url.
-- Reads: round_hosts, scored_urls, visible_documents
with fetched as (
    select
        url, host, patterns, found_via, status, fetched_at, redirect_to, reason,
        page_kind, problem, text_hash, skeleton, first_round, kind, duplicate_of,
        regexp_replace(url, '/[a-z]{2}([-_][A-Za-z]{2,4})?/', '/') as without_language,
        -- Of pages with the same text, the first to come is the one that brought it.
        {{repeats_text}} as repeats_text, {{repeats_skeleton}} as repeats_skeleton
    from (select url, host, patterns, found_via, status, fetched_at, redirect_to, reason from scored_urls)
    left join (
        select url, page_kind, problem, text_hash, skeleton, first_round, kind, duplicate_of from visible_documents
    ) using (url)
    where status != 'new' and host in (select host from round_hosts)
),
judged as (
    select
        fetched.url, fetched.host, fetched.patterns, fetched.found_via, fetched.fetched_at, fetched.text_hash,
        fetched.redirect_to,
        case
            when fetched.status = 'redirected' then 'redirect'
            when fetched.status = 'gone' or fetched.problem = 'soft_404' or fetched.reason = 'http_403' then 'missing'
            when fetched.status != 'fetched' or fetched.problem = 'needs_javascript' then null
            when fetched.kind != 'page' or fetched.problem = 'meta_refresh' then 'listing'
            when fetched.problem in ('noindex', 'utility', 'empty', 'login_required') then 'nothing'
            when fetched.problem is not null then null
            -- A page that is not translated yet says nothing against its language's other pages.
            when original.without_language = fetched.without_language then 'leads'
            when fetched.repeats_text then 'copy'
            when fetched.duplicate_of is not null and original.text_hash != fetched.text_hash then 'copy'
            when fetched.page_kind = 'listing' then 'listing'
            when fetched.repeats_skeleton and (
                parent.patterns[1] = fetched.patterns[1]
                or regexp_matches(fetched.url,
                    '[/=](19|2[01])\d\d[-/]?[01]\d([-/]?[0-3]\d)?/?(&|\?|$)|[?&](year|month)=')
            ) then 'alike'
            else 'content'
        end as verdict
    from fetched
    left join fetched as parent on parent.url = fetched.found_via
    left join fetched as original on original.url = fetched.duplicate_of
),
first_steps as (
    select found_via as url from judged where verdict = 'content'
),
second_steps as (
    select found_via as url from judged semi join first_steps using (url)
),
leading_to_content as (
    from first_steps
    union all from second_steps
    union all select found_via from judged semi join second_steps using (url)
)
select
    url, host, patterns, fetched_at, text_hash, redirect_to, found_via,
    if(verdict != 'content' and url in (select url from leading_to_content), 'leads', verdict) as verdict
from judged
where verdict is not null
