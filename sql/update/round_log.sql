-- The round's row of the log.
-- Grain: one row.
create or replace table this_round as
select
    $round as round, $started_at as started_at, now() as finished_at, $listed as listed,
    count(*) filter (outcome = 'ok') as fetched,
    count(*) filter (outcome = 'unchanged') as unchanged,
    count(*) filter (outcome = 'redirect') as redirected,
    count(*) filter (outcome = 'gone') as gone,
    count(*) filter (outcome in ('blocked', 'skipped')) as skipped,
    count(*) filter (outcome = 'failed') as failed,
    count(*) filter (changed and not is_held) as changed,
    count(*) filter (is_held) as held,
    (select count(*) from new_urls where filtered is null) as discovered,
    coalesce(sum(size), 0)::bigint as bytes
from answers;

create or replace view next_round_log as select * from round_log union all by name select * from this_round;

select listed, fetched, unchanged, redirected, gone, skipped, failed, changed, held, discovered from this_round
