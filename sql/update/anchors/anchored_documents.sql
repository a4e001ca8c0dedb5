-- The documents, pointing to their new anchors, and noting for the index whose anchors or boosts have moved.
-- Grain: one row per url.
-- Reads: new_anchors, visible_documents
-- Materialized: view
with compared as (
    -- What the index holds may lie to either side of `noted_boost`, so half the tolerance is allowed.
    select *, coalesce(abs(boost - noted_boost) > $settings.index.boost_tolerance / 2 * noted_boost, true) as has_moved
    from visible_documents
)
select compared.* replace (
    coalesce(new_hash, anchor_hash) as anchor_hash,
    if(new_hash is null, anchor_segment, $segment) as anchor_segment,
    -- A page that had no anchors, and still has none, need not be sent again.
    if(new_hash != coalesce(anchor_hash, 0), $commit, anchors_commit) as anchors_commit,
    if(has_moved, boost, noted_boost) as noted_boost,
    if(has_moved, $commit, boost_commit) as boost_commit
)
from compared
left join new_anchors using (url)
