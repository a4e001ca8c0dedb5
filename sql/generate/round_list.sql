-- The fetch list: the selected URLs, with what a conditional request needs.
-- Grain: one row per url.
-- Reads: crawldb, documents, selected_urls
-- Takes: queue_keys
-- Materialized: view
with known as (
    select
        url, selected_urls.host, priority, position, etag, last_modified, tries, body_hash,
        if(is_seed or is_allowed or body_hash is not null, null, found_via) as found_via,
        downloaded_at > $as_of - to_seconds($settings.recrawl.max_interval) and body_hash is not null
            -- A 304 would leave nothing to render.
            and problem is distinct from 'needs_javascript' as is_conditional
    from selected_urls
    join crawldb using (url)
    left join documents using (url)
)
select
    url, host, coalesce(unit, host) as unit, priority, position, tries, body_hash, found_via,
    if(is_conditional, etag, null) as etag, if(is_conditional, last_modified, null) as last_modified
from known
left join queue_keys using (host)
