-- Narrow `due` to the unfetched URLs in `wanted`.
-- Grain: one row per url.
create or replace table wanted_due as select * from due semi join wanted using (url) where status = 'new';

create or replace view due as select * from wanted_due;

select count(*) as due from due
