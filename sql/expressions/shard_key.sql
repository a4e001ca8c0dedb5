-- An expression over a row of crawldb: the key by which it is sorted into a shard. All that was fetched from a host,
-- or that a fetch must know of, shares one key. So only a host's plain unfetched URLs can fill further shards.
if(
    status = 'new' and fetched_at is null and link_verdict is null and not (is_seed or is_sitemap or is_added)
        and filtered is distinct from 'removed',
    host || ' ' || url,
    host
)
