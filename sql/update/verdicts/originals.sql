-- The pages of which another may be a copy.
-- Grain: one row per page.
-- Reads: compared_pages, page_verdicts
-- Materialized: view
select compared_pages.*, coalesce(page_verdicts.verdict, compared_pages.verdict) in ('listing', 'view') as lists
from compared_pages
left join page_verdicts using (rank)
where problem is null and compared_pages.url = stands_for
    and coalesce(page_verdicts.verdict, compared_pages.verdict) != 'utility'
