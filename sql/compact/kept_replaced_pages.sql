-- The earlier readings that a compaction keeps. Nothing stays of a page that the user removed.
-- Grain: one row per url and commit.
-- Reads: replaced_pages, user_urls
-- Materialized: view
select * from replaced_pages
where commit > $changes_after and url not in (select url from user_urls where filtered = 'removed')
