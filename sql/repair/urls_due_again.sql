-- The URLs, with those whose bodies are lost due now.
-- Grain: one row per url.
-- Reads: bodiless_pages
-- Takes: found_urls
select * from found_urls anti join bodiless_pages using (url)
union all by name
select * replace ($now as next_fetch_at, 'user' as due_reason, null as etag, null as last_modified)
from found_urls
semi join bodiless_pages using (url)
