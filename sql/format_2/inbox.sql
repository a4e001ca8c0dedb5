-- Any links that a crawl in format 2 kept for its ranges.
-- Grain: one row per url and stamp.
-- Reads: link_deltas
select * from link_deltas
