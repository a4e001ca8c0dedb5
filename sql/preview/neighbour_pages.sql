-- The pages that a change does not reach, on the hosts that it does. The next run judges them again with the others.
-- Grain: one row per url.
-- Reads: outdated_pages, reached_pages
select url from outdated_pages anti join reached_pages using (url) where host in (select host from reached_pages)
