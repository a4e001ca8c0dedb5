-- Each host's template, with this round's in place of the committed one.
-- Grain: one row per host.
-- Reads: models
-- Takes: new_models
-- Only with: new_models
-- Otherwise: models
-- Materialized: view
select * from models anti join new_models using (host)
union all by name
select * from new_models
