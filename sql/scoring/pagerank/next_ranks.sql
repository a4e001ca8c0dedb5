-- One step of the power iteration. What does not follow a link is shared by all.
-- Grain: one row per node.
-- Reads: edges
-- Takes: ranks
with inflow as (
    select target as node, $settings.scoring.damping * sum(rank * share) as amount
    from edges
    join ranks on node = source
    group by target
),
stepped as (
    select node, rank as before, coalesce(amount, 0) + 1 - avg(coalesce(amount, 0)) over () as rank
    from ranks
    left join inflow using (node)
)
select node, rank, abs(rank - before) as moved from stepped
