-- The evidence on each host's patterns, with how many more of a pattern's URLs one round may try: its `quota`.
-- That is null for a proven pattern and 0 for a retired one. A pattern that was tried only once is left out.
-- Grain: one row per host and pattern.
-- Reads: inert_parts, pattern_evidence, round_hosts, tried_urls
-- Only with: round_hosts
-- Otherwise: pattern_evidence
with counts as (
    select
        host, pattern, count(*) as tried, count_if(verdict = 'content') as content,
        count_if(verdict = 'leads') as leads,
        count_if(verdict in ('copy', 'redirect', 'alike')) as repeats,
        count_if(verdict in ('nothing', 'missing', 'listing')) as useless,
        {{max_useless}} as max_useless,
        -- A dead link or a listing says less of the next URL than a copy or a page that is not to be indexed.
        -- A pattern that only leads to more of itself, as a calendar does, gets 120 pages.
        sum(case verdict
            when 'copy' then 1 when 'nothing' then 1 when 'redirect' then 1 when 'missing' then 0.5
            when 'listing' then 0.5 else 0
        end::double) + count_if(verdict = 'alike') * max_useless / 120 as against,
        min_by(url, (verdict in ('content', 'leads'), len(url), url)) as example, max(fetched_at) as last_tried_at
    from (select url, host, verdict, fetched_at, unnest(patterns) as pattern from tried_urls)
    group by host, pattern
    having count(*) > 1
),
counted as (
    select *, content + leads as productive from counts left join inert_parts using (host, pattern)
),
judged as (
    select
        -- Each productive URL allows a pattern three more that are not.
        *, max_useless + 3 * productive - against as tries_left,
        case
            when productive >= 3 and productive * 2 >= tried then null
            -- Its URLs are aliases where the page is known. The others may be the only way to theirs.
            when inert_regex is not null then max_useless
            when tries_left <= 0 then 0
            else least(ceil(tries_left / greatest(against / tried, 0.25)), max_useless + 3 * productive + tried)
        end as quota
    from counted
)
select * from pattern_evidence anti join round_hosts using (host)
union all by name
select * exclude (max_useless, against, productive, tries_left) from judged
