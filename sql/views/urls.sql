-- Every URL that the crawl knows. `reason` says why one is not in the index, and is null if it is.
-- Grain: one row per url.
-- Reads: all_urls, documents, retired_patterns
-- Columns: url text, host text, status text, reason text, score double, cash double, promise double, depth integer
-- Columns: next_fetch_at timestamptz, fetched_at timestamptz, http_status smallint, redirect_to text
-- Columns: interval_seconds double, failures integer, failing_since timestamptz, held_since timestamptz
-- Columns: is_seed boolean, metadata json
with judged as (
    select all_urls.*, {{passed_over}} as passed_over
    from all_urls
    left join retired_patterns on retired_patterns.host = all_urls.host
)
select
    judged.url,
    judged.host,
    case when excluded is null then status else 'excluded' end as status,
    case
        when searchable then null
        when excluded is not null then excluded
        when duplicate_of is not null then if(verdict = 'view', 'view', 'duplicate')
        when status = 'fetched' and reason = 'needs_browser' then reason
        when status = 'fetched' then coalesce(hidden, 'near_duplicate')
        when status = 'new' and reason = 'not_merged_yet' then reason
        when status = 'new' then coalesce(passed_over, 'not_fetched_yet')
        else coalesce(reason, status)
    end as reason,
    score,
    cash,
    promise,
    depth,
    case when excluded is null and not is_added and passed_over is null then next_fetch_at end as next_fetch_at,
    fetched_at,
    http_status,
    redirect_to,
    interval_seconds,
    failures,
    failing_since,
    held_since,
    is_seed,
    metadata::json as metadata
from judged
left join documents on documents.url = judged.url
