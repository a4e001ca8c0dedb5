-- What each round listed, and how its URLs answered.
-- Grain: one row per round.
select
    round, started_at, finished_at, listed, fetched, unchanged, redirected, gone, skipped, failed,
    changed, held, discovered, bytes
from round_log
order by round
