-- The links that the focus may follow, after redirects.
-- Grain: one row per from_url and to_url.
-- Takes: stored_documents, focus_outlinks, focus_redirects
select from_url, coalesce(final_url, to_url) as to_url, max(anchor) as anchor, bool_or(use_for_scoring) as is_content
from focus_outlinks
semi join stored_documents as source on source.url = from_url and parse_segment = segment
left join focus_redirects on focus_redirects.url = to_url
where follow
group by all
