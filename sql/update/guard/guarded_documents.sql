-- The documents, with the held pages as they were. One that an earlier round lost is parsed again from its body.
-- Grain: one row per url.
-- Reads: classified_documents, documents, guard_verdicts
-- Takes: newly_stale
-- Only with: guard_verdicts
-- Otherwise: classified_documents
with held as (
    select url from guard_verdicts where is_held and restores_body and earlier_hash is null
),
unchanged as (
    -- Their copies stay copies.
    select * replace (stale or url in (select url from newly_stale) as stale)
    from documents
    where url in (select url from held)
        or contained_in in (select url from held) and url not in (select url from classified_documents where is_changed)
),
chosen as (
    select * from classified_documents anti join unchanged using (url) union all by name select * from unchanged
)
select chosen.* replace (
    coalesce(verdict.is_held and earlier_hash is null, false) as is_held,
    coalesce(earlier_segment, body_segment) as body_segment,
    coalesce(earlier_hash, body_hash) as body_hash,
    stale or earlier_hash is not null as stale,
    coalesce(verdict.checked_in, chosen.checked_in) as checked_in,
    if(verdict.url is null, chosen.replaced_at, verdict.replaced_at) as replaced_at,
    if(verdict.url is null, chosen.fate, verdict.fate) as fate
)
from chosen
left join guard_verdicts as verdict on verdict.url = chosen.url
