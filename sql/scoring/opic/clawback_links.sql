-- The links along which the pages in `clawbacks` paid.
-- Grain: one row per from_url and to_url.
-- Reads: clawbacks
-- Takes: clawback_outlinks
-- Materialized: view
select from_url, to_url, anchor, use_for_scoring, true as is_current
from clawback_outlinks
semi join clawbacks on url = from_url and parse_segment = segment
