-- The URLs, with the held ones marked. Those whose answers were refused are soon asked again, and in full.
-- Grain: one row per url.
-- Reads: guard_verdicts, scored_urls
-- Only with: guard_verdicts
-- Otherwise: scored_urls
-- Materialized: view
with urls as (
    select
        scored_urls.* replace (coalesce(outage_since, lasting_outage_since) as outage_since),
        verdict.url is not null as is_judged, is_held, restores_body, has_expired, replaced_at
    from scored_urls
    left join guard_verdicts as verdict on verdict.url = scored_urls.url
)
select * exclude (is_judged, is_held, restores_body, has_expired, replaced_at) replace (
    case when not is_judged then held_since when is_held then replaced_at end as held_since,
    if(restores_body and (is_held or has_expired and held_since is not null), replaced_at, outage_since)
        as outage_since,
    case
        when not restores_body then next_fetch_at
        when is_held then fetched_at + to_seconds(least($settings.recrawl.hold_seconds, 86400))
        when held_since is not null and has_expired then least(next_fetch_at, fetched_at + interval 1 day)
        when restores_body and outage_since is not null
            then least(next_fetch_at, fetched_at + to_seconds({{outage_wait}}))
        else next_fetch_at
    end as next_fetch_at,
    if(is_held and restores_body, null, etag) as etag,
    if(is_held and restores_body, null, last_modified) as last_modified,
    if(is_held and restores_body, false, lastmod_doubted) as lastmod_doubted
)
from urls
