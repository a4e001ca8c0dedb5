-- What each fetched URL of the round's hosts gave at first. A page that has expired or changed since still counts.
--   content    text of its own                   variant   content that is mostly another page's text
--   leads      content within three links        copy      text that other pages have
--   listing    a list of known pages             nothing   a page that is not to be kept, or a redirect to one
--   promising  a list of pages yet to be tried   dead      an error, or a redirect to a known page
--   edition    a copy of the page of that name in another folder, as in another version or language
--   alike      an earlier page with other figures or words of its URL, by a date or from a page of its own shape
-- Grain: one row per url.
-- Reads: round_hosts, scored_urls, visible_documents
with fetched as (
    select
        url, host, patterns, found_via, status, redirect_to, reason, fetch_seconds,
        coalesce(first_seen_at, fetched_at) as tried_at,
        page_kind, problem, hidden, text_hash, kind, type, verdict, gave,
        -- A page that only another host has too is new to its own.
        if(split_part(duplicate_of, '/', 3) = host or contained_in is not null or {{repeats_text}}, duplicate_of, null)
            as duplicate_of,
        regexp_extract(url, '/[^/]+/?$') as name, {{repeats_skeleton}} as repeats_skeleton
    from (
        select url, host, patterns, found_via, status, fetched_at, redirect_to, reason, fetch_seconds from scored_urls
    )
    left join (select * exclude (host) from visible_documents) using (url)
    where status != 'new' and host in (select host from round_hosts)
),
promising as (
    select fetched.url
    from scored_urls as found
    join fetched on fetched.url = found.found_via
    where found.status = 'new' and found.excluded is null and fetched.url not like '%?%'
        and split_part(found.patterns[1], '?', 1) != split_part(fetched.patterns[1], '?', 1)
),
judged as (
    select
        fetched.url, fetched.host, fetched.patterns, fetched.found_via, fetched.tried_at, fetched.redirect_to,
        fetched.fetch_seconds,
        coalesce(if(fetched.verdict = 'copy', original.text_hash, null), fetched.text_hash) as text_hash,
        case
            when fetched.gave in ('content', 'variant') and coalesce(fetched.duplicate_of, fetched.hidden) is not null
                then fetched.gave
            when target.hidden in ('utility', 'login_required') or target.duplicate_of is not null
                and target.url like '%?%' then 'nothing'
            when fetched.status in ('redirected', 'gone') or fetched.reason = 'http_403'
                or fetched.problem in ('soft_404', 'meta_refresh') then 'dead'
            when 'unsupported_type' in (fetched.reason, fetched.problem) then 'nothing'
            when fetched.status != 'fetched' then null
            when fetched.kind != 'page' then 'nothing'
            when fetched.hidden in ('noindex', 'utility', 'empty', 'login_required') then 'nothing'
            when fetched.problem is not null then null
            when fetched.name = original.name and fetched.type = original.type and fetched.url not like '%?%'
                and not contains(fetched.patterns::text, '{id}') then 'edition'
            when fetched.duplicate_of is not null then 'copy'
            when fetched.page_kind = 'listing' then if(fetched.url in (from promising), 'promising', 'listing')
            when fetched.repeats_skeleton and (
                parent.patterns[1] = fetched.patterns[1]
                or regexp_matches(fetched.url,
                    '[/=](19|2[01])\d\d[-/]?[01]\d([-/]?[0-3]\d)?/?(&|\?|$)|[?&](year|month)=')
            ) then 'alike'
            when fetched.verdict in ('variant', 'alike') then fetched.verdict
            else 'content'
        end as outcome
    from fetched
    left join fetched as parent on parent.url = fetched.found_via
    left join fetched as target on target.url = fetched.redirect_to
    left join fetched as original on original.url = fetched.duplicate_of
),
first_steps as (
    select found_via as url from judged
    where outcome = 'content'
        or outcome = 'variant' and found_via in (select url from fetched where page_kind = 'listing')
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
    url, host, patterns, found_via, tried_at, fetch_seconds, text_hash, redirect_to,
    if(outcome not in ('content', 'variant') and url in (select url from leading_to_content), 'leads', outcome) as outcome
from judged
where outcome is not null
