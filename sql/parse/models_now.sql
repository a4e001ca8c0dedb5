-- Each host's model, with this round's in place of the committed.
-- Grain: one row per host.
create or replace view models_now as
select * from models anti join new_models using (host)
union all by name
select * from new_models
