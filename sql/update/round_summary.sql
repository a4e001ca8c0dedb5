-- The round's row of the log.
-- Grain: one row.
-- Reads: fetch_results, guard_verdicts
-- Takes: filter_results
select
    $round as round, $started_at as started_at, $now as finished_at, $listed as listed,
    count(*) filter (outcome = 'ok') as fetched,
    count(*) filter (outcome = 'unchanged') as unchanged,
    count(*) filter (outcome = 'redirect') as redirected,
    count(*) filter (outcome = 'gone') as gone,
    count(*) filter (outcome in ('blocked', 'skipped')) as skipped,
    count(*) filter (outcome = 'failed') as failed,
    count(*) filter (changed and url not in (select url from guard_verdicts where is_held)) as changed,
    (select count(*) from guard_verdicts where is_held and restores_body) as held,
    (select count(*) from filter_results where filtered is null) as discovered,
    coalesce(sum(size), 0)::bigint as bytes
from fetch_results
