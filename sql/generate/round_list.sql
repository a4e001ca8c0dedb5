-- The fetch list: the selected URLs, with what a conditional request needs.
-- Grain: one row per url.
-- Reads: selected_urls
-- Takes: known_urls, known_documents, queue_keys
with known as (
    select
        url, selected_urls.host, priority, position, etag, last_modified, tries,
        if(is_seed or is_allowed, null, found_via) as found_via,
        downloaded_at > $as_of - to_seconds($max_interval) as is_recent
    from selected_urls
    join known_urls using (url)
)
select
    url, known.host, unit, priority, position, tries, body_hash, if(body_hash is null, found_via, null) as found_via,
    if(is_recent and body_hash is not null, etag, null) as etag,
    if(is_recent and body_hash is not null, last_modified, null) as last_modified
from known
join queue_keys using (host)
left join known_documents using (url)
