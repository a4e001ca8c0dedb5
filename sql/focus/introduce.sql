-- Add `new_urls`, and lift the focus's refusal from the known URLs in `seeds`. Depth 0 is what exempts them.
-- Grain: one row per url.
create or replace table pardoned as
select * replace (0 as depth, null::text as off_focus, null::text as excluded)
from crawldb
semi join seeds using (url)
where excluded = off_focus and not is_sitemap;

create or replace view with_introduced as
select * from crawldb anti join pardoned using (url)
union all by name
select * from pardoned
union all by name
select * replace (filtered as excluded) from new_urls;

select (select count(*) from new_urls) + (select count(*) from pardoned) as changes
