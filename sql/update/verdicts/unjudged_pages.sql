-- The pages that wait for a verdict, on the hosts whose turn it is.
-- Grain: one row per url.
-- Reads: proposed_documents, round_hosts
select url, host
from proposed_documents
where not is_judged and host != '' and coalesce(problem, 'soft_404') = 'soft_404'
    and ($is_catch_up or host in (select host from round_hosts))
