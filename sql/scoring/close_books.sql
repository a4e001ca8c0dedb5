-- The URLs with their new scores. A debt that could not be passed on is shared by all, so that cash still adds up.
-- Grain: one row per url.
create or replace table closing as
select
    coalesce((select sum(spent) from movements) / nullif((select sum(cash) from cohorts), 0), 0) as turnover,
    {{solvency}} as solvency,
    $round as this_round;

create or replace view scored_crawldb as
select balances.* replace (
    greatest(greatest(score, 0) * {{kept}} + {{gained}}, 0) as score,
    greatest(cash, 0) * solvency as cash,
    greatest(paid, 0) * {{kept}} + spent as paid,
    if(spent > 0, this_round, paid_round) as paid_round
)
from balances, closing
