-- The documents with their boosts computed from next_crawldb.
-- Grain: one row per url.
create or replace view edited_documents as
select documents.* replace (fresh.init_score as init_score, fresh.boost as boost)
from documents
join (select url, {{init_score}} as init_score, {{boost}} as boost from next_crawldb) as fresh using (url)
