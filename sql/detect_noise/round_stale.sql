-- The stored pages whose parse relied on a rule of the template that has changed.
-- Grain: one row per url.
-- Reads: exposed_pages
-- Takes: exposed_parses
-- Only with: exposed_pages
-- Columns: url text
select url from exposed_pages where flipped is null
union all
select exposed_pages.url
from exposed_pages
join exposed_parses on exposed_parses.url = exposed_pages.url and segment = parse_segment
where list_has_any(depends_on, flipped)
