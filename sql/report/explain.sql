-- All that is known of one URL.
-- Grain: one row, or none.
-- Reads: crawldb, documents, fetches, focus, links, url_patterns, urls
-- Takes: own_parses
with own_page as (
    select
        title, headings, language, documents.type, fields::json as fields, boost, init_score,
        coalesce(documents.page_kind, 'content') as kind, duplicate_of, near_duplicate_of, searchable, changed_at
    from own_parses
    join documents using (url)
    where url = $url and hidden is null
),
linked as (
    select count(*) as inlink_count, min_by(inlink, (not use_for_scoring, from_url), $max_rows) as inlinks
    from (
        select from_url, anchor, use_for_scoring from links where $url in (to_url, final_url) and from_url != $url
    ) as inlink
),
history as (
    select fetched_at, outcome, http_status, reason, detail, size, seconds from fetches where url = $url
)
select
    urls.*,
    (select reason from crawldb where url = $url and status = 'failed') as failure,
    (select error from documents where url = $url) as error,
    (select truncated from documents where url = $url) as truncated,
    (select own_page from own_page) as page,
    (select verdict from (select * exclude (url) from focus where url = $url) as verdict) as verdict,
    (
        select list(learnt order by verdict = 'unproven', verdict = 'productive', pattern)
        from (
            select pattern, verdict, tried, content, leads, repeats, useless, unfetched from url_patterns
            where host = urls.host and pattern in (select unnest(patterns) from crawldb where url = $url)
        ) as learnt
    ) as patterns,
    linked.*,
    (select max_by(history, fetched_at, $max_rows) from history) as fetches
from urls
cross join linked
where url = $url
