-- How many changes there are of each kind, and the median boost.
-- Grain: one row.
-- Reads: documents
-- Takes: unsent_changes
select
    count(*) filter (action = 'upsert') as upserts,
    count(*) filter (action = 'boost') as boosts,
    count(*) filter (action = 'delete') as deletes,
    (select coalesce(median(boost), 1) from documents where searchable) as median_boost
from unsent_changes
