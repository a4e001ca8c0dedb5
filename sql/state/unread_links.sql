-- The rows of the inbox that their shards have yet to read.
-- Grain: one row per url and commit.
-- Reads: inbox, shards
select inbox.*, shard_key[strpos(shard_key, ' ') + 1:] as url
from inbox
asof join shards on shard_key >= first_key
where commit > inbox_through
