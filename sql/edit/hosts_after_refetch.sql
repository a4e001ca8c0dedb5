-- All hosts. Those of the chosen URLs lose their pause, and have robots.txt, log-in, layouts and sheets tried afresh.
-- Grain: one row per host.
-- Reads: host_states, refetched_urls
select * replace (
    if(is_chosen, [], robots) as robots,
    if(is_chosen, [], static_layouts) as static_layouts,
    if(is_chosen, [], sheet_segments) as sheet_segments,
    if(is_chosen, null, refused_login) as refused_login,
    -- A pause that the host itself asked for stands.
    if(is_chosen and pause_reason != 'retry_after', 0, paused_until) as paused_until
)
from (select *, host in (select host from refetched_urls where is_refetched) as is_chosen from host_states)
