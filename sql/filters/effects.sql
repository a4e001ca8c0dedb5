-- What changed filters would do to the known URLs. One that they accept either way may be passed over for its patterns.
-- Grain: one row per url that they would admit or refuse.
-- Reads: crawldb, documents, refiltered_urls, retired_patterns
with before as (
    select url, excluded, follow_only, due_reason, if(is_named, null, {{passed_over}}) as passed_over
    from crawldb
    left join retired_patterns using (host)
),
after as (
    select url, excluded, follow_only, due_reason, status, if(is_named, null, {{passed_over}}) as passed_over
    from refiltered_urls
    left join retired_patterns using (host)
),
compared as (
    select
        url, after.follow_only, before.follow_only as was_follow_only,
        coalesce(after.excluded, if(before.excluded is null and before.passed_over is null, after.passed_over, null))
            as refusal,
        before.excluded is not null
            or before.passed_over is not null and after.passed_over is null and after.excluded is null
            -- Its answer was taken for a stand-in.
            or status = 'failed' and after.due_reason is not distinct from 'keep' and before.due_reason is null
            as was_refused
    from after
    join before using (url)
)
select
    url,
    case
        when refusal is null and (was_refused or not follow_only) then 'admitted'
        when searchable then 'leaves the index'
        else 'not fetched'
    end as effect,
    coalesce(refusal, if(follow_only, 'follow_only', null)) as reason
from compared
left join documents using (url)
where (refusal is not null) != was_refused or (refusal is null and follow_only != was_follow_only)
order by effect, url
