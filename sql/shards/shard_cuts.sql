-- The keys at which to cut the $large shards into pieces of about $size rows. Only a host with more rows than that is
-- cut itself: after what was fetched from it, and among its unfetched URLs.
-- Grain: one row per shard_key.
-- Takes: rows
with keys as (
    select * from (select host, {{shard_key}} as shard_key from rows) where {{number}} in $large
),
large_hosts as (
    select host from keys group by host having count(*) > $size
),
cuts as (
    select host, shard_key from keys qualify (row_number() over (order by shard_key) - 1) % $size = 0
)
select if(host in (select host from large_hosts), shard_key, host) as shard_key from cuts
union
select unnest([host, host || ' ']) from large_hosts
order by shard_key
