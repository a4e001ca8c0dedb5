-- Rows that stand for the linked URLs of closed shards while cash is paid. Such a URL is taken to be one of the crawl's,
-- unless its host is refused. If it is not, its shard gives the cash back to all.
-- Grain: one row per url.
-- Reads: unknown_urls
-- Takes: refused_hosts
-- Materialized: view
select
    url, 'closed' as status, if(host in (select host from refused_hosts), 'out_of_scope', null) as excluded,
    0.0::double as score, 0.0::double as cash, 0.0::double as paid
from unknown_urls
where not is_open
