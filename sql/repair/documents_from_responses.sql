-- The documents, with the lost ones made anew from each page's last accepted body. Those need parsing.
-- If that record is lost too, it is the last body that was fetched, unless its URL has since been lost.
-- Grain: one row per url.
-- Reads: crawldb, documents, page_versions, responses
with accepted as (
    select url, body_hash from page_versions qualify row_number() over (partition by url order by accepted_at desc) = 1
),
last_bodies as (
    select responses.url, host, round as first_round, segment as body_segment, responses.body_hash
    from responses
    left join accepted on accepted.url = responses.url
    where has_body and not is_robots and is_sheet is not true and if(
        accepted.url is null,
        $has_lost_versions
            and responses.url not in (select url from crawldb
                where status not in ('fetched', 'failed') and held_since is null),
        responses.body_hash = accepted.body_hash
    )
    qualify row_number() over (partition by responses.url order by fetched_at desc) = 1
)
select * from documents
union all by name
select *, 'page' as kind, 'html' as type, true as stale, false as searchable, 'deleted' as problem
from last_bodies
anti join documents using (url)
