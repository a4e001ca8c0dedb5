-- Pages that passed on cash which has since been taken from them take it back from their own targets.
-- Grain: one row per url.
create or replace table payers as
select url, greatest(cash, -paid) as amount, paid_round as round, true as is_current, true as is_drawn
from balances
where cash < -1e-12 and paid > 0;

create or replace table debtors as
select url, parse_segment as segment from held_documents semi join payers using (url) where parse_segment is not null
