-- The due URLs that a round may list, with their priorities. A round for named URLs lists only new ones.
-- Grain: one row per url.
-- Reads: due_urls
-- Takes: named_urls
select *, {{scoring.sort_value}} as priority
from due_urls
where not $has_named_urls or (status = 'new' and url in (select url from named_urls))
