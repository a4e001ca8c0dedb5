-- The URLs with their new scores and cash. $cash_rescale spreads what no clawback recovered over all of them.
-- Grain: one row per url.
-- Reads: balances, turnover
-- Only with: transfers
-- Otherwise: merged_urls
select balances.* replace (
    greatest(greatest(score, 0) * {{scoring.kept}} + {{scoring.gained}}, 0) as score,
    coalesce(greatest(cash, 0) * $cash_rescale, cash) as cash,
    greatest(paid, 0) * {{scoring.kept}} + spent as paid,
    if(spent > 0, $round, paid_round) as paid_round
)
from balances
cross join turnover
