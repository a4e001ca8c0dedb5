-- The versions that a compaction keeps, pointing to its segment: each page's present one, those that were replaced
-- since $since, and any that the deletion guard may yet restore. Nothing stays of a page that the user removed.
-- Grain: one row per url and accepted_at.
-- Reads: documents, page_versions, user_urls
with versions as (
    select *, lead(accepted_at) over (partition by url order by accepted_at) as superseded_at from page_versions
),
lately_lost as (
    select url, replaced_at from documents where replaced_at > $now - to_seconds($settings.recrawl.hold_seconds)
)
select * replace (if(body_segment is null, null, $segment) as body_segment), body_segment as earlier_segment
from versions
left join lately_lost using (url)
where (superseded_at is null or superseded_at > $since or superseded_at >= replaced_at)
    and url not in (select url from user_urls where filtered = 'removed')
