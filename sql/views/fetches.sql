-- The fetch history, with each retry and each refusal. Compaction keeps a URL's last ten, for a stated time.
-- Grain: one row per url and fetched_at.
-- Reads: responses
-- Columns: url text, host text, round integer, fetched_at timestamptz, outcome text, reason text, detail text
-- Columns: http_status smallint, content_type text, size bigint, seconds double, redirect_to text, address text
-- Columns: headers struct("name" text, "value" text)[]
select
    url, host, round, fetched_at, outcome, reason, detail, http_status, content_type, size, seconds,
    redirect_to, address, headers
from responses
where not is_robots and is_sheet is not true
