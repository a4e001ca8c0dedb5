-- The URLs on one fetch task's hosts that a redirect need not ask for again, or must not ask for.
-- Grain: one row per url.
-- Reads: crawldb, partition_list, user_urls
-- Takes: saved_responses
select url from crawldb
where host in (select host from partition_list) and (status != 'new' or excluded in ('removed', 'harmful_link'))
union
select url from user_urls where filtered = 'removed'
union
select url from saved_responses where is_sheet is not true
