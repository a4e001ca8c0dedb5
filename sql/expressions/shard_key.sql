-- An expression over a row of crawldb: the key by which it is sorted into a shard. All that was fetched from a host,
-- or that a fetch must know of, shares one key. So only a host's plain unfetched URLs can fill further shards.
-- One that has only just become such a URL stays with its host until its own shard is open.
if(
    status = 'new' and fetched_at is null and not (is_seed or is_sitemap or is_added)
        and coalesce(excluded, '') not in ('removed', 'harmful_link') and {{is_open_url}},
    host || ' ' || url,
    host
)
