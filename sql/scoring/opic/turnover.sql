-- The share of all cash that the round moved.
-- Grain: one row.
-- Reads: cohorts
-- Takes: transfers
-- Materialized: view
select coalesce((select sum(spent) from transfers) / nullif(sum(cash), 0), 0) as turnover from cohorts
