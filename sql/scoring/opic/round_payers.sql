-- Every URL that answered pays all its cash, and so does one that will never be fetched.
-- Grain: one row per url.
-- Reads: balances, fetch_results
select url, cash as amount, $round as round, true as is_current, true as is_drawn
from balances
where cash > 0 and (excluded is not null or url in (select url from fetch_results where outcome != 'retry'))
