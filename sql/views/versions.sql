-- Each version of a page, as it was last parsed, numbered from the oldest that is kept. `seen_at` is when the crawl
-- first had it, and `replaced_at` when its site edited or removed it, or null for the present one.
-- Grain: one row per url and version.
-- Reads: page_readings, version_spans
-- Columns: url text, host text, version bigint, seen_at timestamptz, replaced_at timestamptz, title text, text text
-- Columns: fields json, kind text
select
    page_readings.url, host, coalesce(version, 1) as version, coalesce(first_seen_at, seen_at) as seen_at, replaced_at,
    title, text, fields::json as fields, kind
from page_readings
left join version_spans on version_spans.url = page_readings.url and version_spans.commit = page_readings.commit
where is_last is not false
