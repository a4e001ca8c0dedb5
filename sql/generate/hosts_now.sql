-- The hosts as last committed, overlaid with what an open round's fetch tasks left in host_updates.
-- Grain: one row per host.
create or replace view hosts_now as
select * from host_states anti join host_updates using (host)
union all by name
select host_updates.* replace (coalesce(host_states.lastmod_lied, false) as lastmod_lied)
from host_updates
left join host_states using (host)
