-- The documents, with boosts from the new scores.
-- Grain: one row per url.
-- Reads: documents, ranked_urls
select documents.* replace (
    fresh.init_score as init_score, fresh.boost as boost, fresh.boost as noted_boost, $commit as boost_commit
)
from documents
join (select url, {{scoring.init_score}} as init_score, {{scoring.boost}} as boost from ranked_urls) as fresh
    using (url)
