-- The links of the parses in `link_sources`.
-- Grain: one row per parse and target.
-- Reads: link_sources
-- Takes: source_outlinks
select from_url, to_url, anchor, use_for_scoring, follow, kind, lastmod, verdict, is_current
from source_outlinks
join link_sources on url = from_url and link_sources.segment = source_outlinks.segment
