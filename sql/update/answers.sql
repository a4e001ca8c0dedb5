-- How each URL answered in this round, set against what was known of it.
-- Grain of `answers`, `parsed` and `known`: one row per url.
create or replace table last_responses as
select
    url, host, fetched_at, outcome, reason, http_status, etag, last_modified, redirect_to, via, hops, size,
    count(*) filter (outcome = 'retry') over (partition by url) as retries
from round_responses
where not is_robots
qualify row_number() over (partition by url order by fetched_at desc) = 1;

create or replace table parsed as
select
    url, host, kind, type, body_segment, segment as parse_segment, body_hash, text_hash, content_hash,
    earlier_text_hash, sketch, skeleton, canonical, parser, problem
from round_parses;

create or replace table known as
select * from crawldb
where url in (select url from last_responses union select via from last_responses union select url from parsed);

create or replace table answers as
with compared as (
    select
        last_responses.*,
        coalesce(documents.searchable, false) as was_searchable,
        known.held_since,
        parsed.problem,
        parsed.text_hash,
        outcome = 'ok'
            and parsed.text_hash is distinct from coalesce(parsed.earlier_text_hash, documents.text_hash) as changed,
        outcome = 'failed' and coalesce(
            known.failing_since <= last_responses.fetched_at - to_seconds($failing_grace), $failing_grace = 0
        ) as has_failed_for_long
    from last_responses
    left join known using (url)
    left join documents using (url)
    left join parsed using (url)
),
losses as (
    -- A bad deploy looks like this: pages vanish, go blank, or all become or lead to one and the same page.
    select
        *,
        was_searchable and case outcome
            when 'ok' then problem is not null or (changed and (
                held_since is not null or count(*) filter (changed) over (partition by host, text_hash) > $hold_count
            ))
            when 'redirect' then held_since is not null or count(*) over (partition by redirect_to) > $hold_count
            else outcome in ('gone', 'blocked', 'skipped')
        end as is_loss
    from compared
),
troubled_hosts as (
    select host
    from losses
    where was_searchable
    group by host
    having count(*) filter (is_loss) > greatest($hold_count, $hold_share * count(*))
),
holding_hosts as (
    select host from troubled_hosts
    union
    select host from crawldb where held_since > $now - to_seconds($hold_seconds)
)
select
    losses.* exclude (held_since),
    is_loss
        and holding_hosts.host is not null
        and coalesce(held_since, fetched_at) > fetched_at - to_seconds($hold_seconds) as is_held,
    not is_held and (outcome in ('gone', 'blocked', 'skipped', 'redirect') or has_failed_for_long) as is_dropped
from losses
left join holding_hosts on holding_hosts.host = losses.host
