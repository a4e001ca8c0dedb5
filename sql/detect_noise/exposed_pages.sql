-- The stored pages of the hosts whose templates changed, with the rules that `flipped`, or null if any may have.
-- Grain: one row per url.
-- Reads: documents, sample_changes
-- Takes: learnt_models
with flips as (
    select host, flipped from learnt_models where flipped is null or len(flipped) > 0
    union all
    select host, null from sample_changes anti join learnt_models using (host) where must_learn and model is not null
)
select url, parse_segment, flipped
from documents
join flips using (host)
where type = 'html' and parse_segment is not null and not stale
