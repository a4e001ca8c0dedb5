-- What the round did to each URL of the closed shards. They count as known from the start.
-- Grain: one row.
-- Reads: turnover
-- Takes: transfers
with shared as (
    select coalesce(sum(corrected), 0) as corrected, coalesce(sum(received), 0) as received
    from transfers
    where url is null
)
select {{scoring.kept}} as kept, corrected + received as cash, corrected * kept + received as score
from shared
cross join turnover
