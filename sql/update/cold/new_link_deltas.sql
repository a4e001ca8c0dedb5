-- What the round brought the URLs that are not hot: the way to them, cash and anchors.
-- Grain: one row per url.
-- Reads: new_anchors, unknown_urls, visible_documents
-- Takes: cold_transfers
with gathered as (
    select url, new_hash as anchor_hash, $segment as anchor_segment
    from new_anchors
    anti join visible_documents using (url)
)
select *, {{stamp}} as stamp, 0 as forwards, null as is_harmful
from (select * from unknown_urls where not $knows_link_targets) as reached
full join cold_transfers using (url)
full join gathered using (url)
