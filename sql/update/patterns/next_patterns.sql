-- The evidence on each host's patterns, with the `yield` to be expected of the next URL, and how many more of its URLs
-- one round may try: its `quota`. That is null for a proven pattern and 0 for a retired one.
-- A pattern starts with a trial, which its failures use up. Each success buys it 30 more, but the first only ten,
-- since the first page of any sort seems new, even a tool's. Evidence halves in 90 days.
-- The numbers were tuned on local installations of wikis, shops, forges and other web software.
-- Grain: one row per host and pattern, if it was tried twice.
-- Reads: alias_parts, pattern_evidence, round_hosts, tried_urls
-- Only with: round_hosts
-- Otherwise: pattern_evidence
with memberships as (
    select
        url, host, outcome, found_via, tried_at, fetch_seconds, unnest(patterns) as pattern,
        pow(0.5, greatest(epoch($as_of - tried_at), 0) / 86400 / 90) as weight
    from tried_urls
),
explained as (
    -- A copy that an alias explains says nothing of its other patterns.
    select url from memberships semi join alias_parts using (host, pattern) where outcome in ('copy', 'dead')
),
host_sizes as (
    -- A larger site affords longer trials, and its waste still grows only as the root of its size.
    select host, sqrt(greatest(count_if(outcome = 'content') / 100, 1)) as scale from tried_urls group by host
),
counts as (
    select
        host, pattern, alias_regex, {{trial_size}} * any_value(scale) as trial, count(*) as tried,
        count_if(outcome in ('content', 'variant')) as content, count_if(outcome = 'content') as originals,
        count_if(outcome = 'leads') as leads,
        count_if(outcome in ('copy', 'edition', 'alike') or outcome = 'dead' and alias_regex is not null) as repeats,
        sum(weight * case outcome when 'content' then 1 when 'variant' then 0.2 when 'leads' then 0.1 else 0 end)
            as successes,
        sum(weight) as tries,
        -- A list of dead links says nothing of its other links. The same dead link on each page does.
        sum(weight * case outcome when 'alike' then 2 when 'edition' then 1 when 'promising' then 1 else 0 end)
            + count(distinct found_via) filter (outcome = 'dead' and weight > 0.5) as doubts,
        -- Doubts say next to nothing of the next URL, but must not go on for ever.
        sum(weight * case outcome when 'copy' then 1 when 'nothing' then 1 when 'listing' then 0.25 else 0 end)
            + greatest(doubts - 100, 0) as failures,
        median(fetch_seconds) as seconds, max(tried_at) as last_tried_at,
        min_by(url, (outcome in ('content', 'leads'), len(url), url)) as example
    from memberships
    join host_sizes using (host)
    left join alias_parts using (host, pattern)
    where alias_regex is not null or url not in (from explained)
    group by host, pattern, alias_regex
    having count(*) > 1 or leads > 0 and {{is_narrow}}
),
judged as (
    select
        *, tried - content - leads - repeats as useless, (successes + 1) / (tries + 2) as yield,
        trial + 30 * successes - 20 * least(successes, 1) - failures as tries_left,
        case
            -- Its URLs are aliases where the page is known. The others may be the only way to theirs.
            when alias_regex is not null then null
            when (originals >= 3 or leads >= 10) and (content + leads) * 2 >= tried then null
            when tries_left < 0.5 then 0
            else ceil(least(
                tries_left / greatest(failures / tries, 0.01), tries_left + greatest(100 - doubts, 0) / 2, trial + tried
            ))
        end as quota
    from counts
)
select * from pattern_evidence anti join round_hosts using (host)
union all by name
select * exclude (originals, trial, successes, tries, doubts, failures, tries_left) from judged
