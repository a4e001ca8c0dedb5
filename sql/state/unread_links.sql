-- The rows of the inbox that their shards have yet to read.
-- Grain: one row per url and commit.
-- Reads: inbox, shards
-- Only with: inbox
-- Otherwise: inbox
select inbox.* from inbox asof join shards on shard_key >= first_key where commit > inbox_through
