-- The hosts as last committed, overlaid with what a fetch has learnt.
-- Grain: one row per host.
-- Reads: host_states
-- Takes: host_updates
-- Only with: host_updates
-- Otherwise: host_states
-- Materialized: view
select * from host_states anti join host_updates using (host)
union all by name
select host_updates.* replace (
    coalesce(host_states.lastmod_lied, false) as lastmod_lied, host_states.unreviewed_answers as unreviewed_answers
)
from host_updates
left join host_states using (host)
