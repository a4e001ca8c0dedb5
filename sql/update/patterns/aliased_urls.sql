-- The URLs, with the aliases pointing to their pages.
-- Grain: one row per url.
-- Reads: alias_changes, guarded_urls
-- Only with: alias_changes
-- Otherwise: guarded_urls
-- Materialized: view
select guarded_urls.* replace (if(alias_changes.url is null, redirect_to, alias_of) as redirect_to)
from guarded_urls
left join alias_changes on alias_changes.url = guarded_urls.url
