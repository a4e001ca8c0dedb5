-- Which readings of a page are one version. A new banner passes for an edit until the template is learnt again.
-- Like pages/differences.py, it takes no raw data for a change, and no `modified` date that moves by itself.
-- Grain: one row per url and commit, for the pages that were ever replaced.
-- Reads: page_readings, replaced_pages
with hashed as (
    select
        url, commit, seen_at,
        hash(title, text_hash, json_merge_patch(fields, '{"structured": null, "modified": null}')::text) as content
    from page_readings
    where url in (select url from replaced_pages)
),
compared as (
    select *, content is distinct from lead(content) over (partition by url order by commit) as is_last from hashed
),
numbered as (
    select *, 1 + count(*) filter (is_last) over (partition by url order by commit) - is_last::integer as version
    from compared
)
select url, commit, is_last, version, min(seen_at) over (partition by url, version) as first_seen_at
from numbered
