-- Each page's present anchors.
-- Grain: one row per url.
-- Reads: documents, inlink_anchors
-- Materialized: view
select * from inlink_anchors semi join documents on documents.url = inlink_anchors.url and anchor_segment = segment
