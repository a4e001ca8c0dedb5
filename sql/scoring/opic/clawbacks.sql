-- Pages that passed on cash which has since been taken from them. They take it back from their own targets.
-- Grain: one row per url.
-- Reads: balances, proposed_documents
select url, greatest(cash, -paid) as amount, paid_round as round, true as is_current, true as is_drawn, parse_segment
from balances
left join (select url, parse_segment from proposed_documents) using (url)
where cash < -1e-12 and paid > 0
