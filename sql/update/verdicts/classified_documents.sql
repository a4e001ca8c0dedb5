-- The documents, with the new verdicts. Pages with the same text share one, and a copy has its original's kind.
-- Grain: one row per url.
-- Reads: compared_pages, copies, page_verdicts, proposed_documents, unjudged_pages
-- Only with: unjudged_pages
-- Otherwise: proposed_documents
with verdicts as (
    select
        page.url, page_verdicts.prose_length, page_verdicts.measures, is_no_error,
        case
            when page.is_kind_ruled then page.seeming_kind
            when copies.original is not null then 'copy'
            else page_verdicts.verdict
        end as own_verdict,
        case own_verdict when 'copy' then copies.original when 'view' then source.url end as original,
        case
            when own_verdict in ('content', 'listing', 'utility') then own_verdict
            when lists or is_of_listing then 'listing'
            else 'content'
        end as own_kind
    from compared_pages as page
    join page_verdicts on page_verdicts.url = page.stands_for
    left join copies on copies.rank = page_verdicts.rank
    left join compared_pages as source on source.rank = page_verdicts.source
)
select known.* replace (
    is_judged or verdicts.url is not null or known.url in (select url from unjudged_pages) as is_judged,
    coalesce(own_verdict, verdict) as verdict,
    coalesce(verdicts.prose_length, known.prose_length) as prose_length,
    coalesce(verdicts.measures, known.measures) as measures,
    if(verdicts.url is null, contained_in, original) as contained_in,
    if(is_no_error, null, problem) as problem,
    coalesce(own_kind, page_kind) as page_kind,
    if(searchable and original is null and own_kind not in (page_kind, 'utility'), $now, changed_at) as changed_at
)
from proposed_documents as known
left join verdicts on verdicts.url = known.url
