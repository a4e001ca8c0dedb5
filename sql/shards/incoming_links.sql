-- What the inbox holds for the open shards, read once.
-- Grain: one row per url and commit.
-- Reads: unread_links
-- Only with: inbox
-- Otherwise: inbox
select * from unread_links
