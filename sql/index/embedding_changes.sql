-- The searchable pages whose passages are not embedded as they now read, and the embedded ones that are gone.
-- Grain: one row per url.
-- Reads: documents
-- Takes: embedded_pages
with wanted as (
    select url, content_hash, boost, parse_segment, coalesce(page_kind, 'content') as kind
    from documents
    where searchable
)
select
    url, wanted.content_hash, boost, parse_segment, null::integer as anchor_segment, kind,
    if(wanted.url is null, 'delete', 'upsert') as action
from wanted
full join embedded_pages using (url)
where wanted.content_hash is distinct from embedded_pages.content_hash
