-- The URLs on one fetch task's hosts that a redirect need not ask for again, or must not ask for.
-- Grain: one row per url.
-- Reads: hot_urls, partition_list, user_urls
-- Takes: uncommitted_responses
select url from hot_urls
where host in (select host from partition_list) and (status != 'new' or excluded in ('removed', 'harmful_link'))
union
select url from user_urls where filtered = 'removed'
union
select url from uncommitted_responses
