-- The pages that the deletion guard must look at: refetched or reparsed ones that were searchable or lately lost, and
-- searchable ones that a verdict would hide.
-- Grain: one row per url.
-- Reads: classified_documents, documents, fetch_results
with answered as (
    select url from fetch_results where outcome != 'retry' and (outcome != 'failed' or is_dropped)
)
select url
from (select *, {{why_left_out}} as fault from documents) as before
join (select *, {{why_left_out}} as fault from classified_documents) as after using (url)
where (before.searchable or before.replaced_at is not null) and url in (select url from answered)
    or before.searchable and (
        coalesce(before.fault, after.fault) is not null
        -- Other rounds parse only a few pages again, which would water down their losses.
        or (after.is_changed and $is_catch_up and before.replaced_at is null)
    )
