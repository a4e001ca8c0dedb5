-- What the inbox holds for the open shards, read once.
-- Grain: one row per url and commit.
-- Reads: unread_links
-- Only with: inbox
-- Columns: url text, cash double
select * exclude (shard_key) from unread_links
