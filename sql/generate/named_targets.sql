-- The URLs that $urls are or lead to.
-- Grain: one row per url.
-- Reads: redirect_targets
select coalesce(final_url, url) as url from (select unnest($urls::text[]) as url) left join redirect_targets using (url)
