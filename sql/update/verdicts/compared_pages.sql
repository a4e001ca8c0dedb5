-- All pages of the hosts that are judged, in the order of the site's preference. Of pages with the same text, the
-- first `stands_for` the others.
-- Grain: one row per url.
-- Reads: crawldb, proposed_documents, unjudged_pages
with held as (
    select
        url, host, parse_segment, type, lower(last_title) as title, problem, seeming_kind, is_kind_ruled, verdict,
        copy_hash, demerits, text_length, prose_length,
        coalesce(depth, 1000) as depth, patterns[1] as shape, found_via, is_seed,
        ends_with(patterns[-1], '"' || title || '"') as is_called_by_title,
        nullif(regexp_extract(url, '//.*[/=]([^/=&?]*\d[^/=&?]*|[^/=&?]{3,})/?$', 1), '') as name,
        regexp_replace(split_part(url, '?', 1), '\.[a-z]+$', '') as stem,
        -- A number is likely to be a page of a list, and a word an order or a filter.
        3 * len(regexp_extract_all(url, '[?&]')) - len(regexp_extract_all(url, '=\d+\b')) as parameters
    from proposed_documents
    left join (select url, depth, patterns, found_via, is_seed, excluded, follow_only from crawldb) using (url)
    where host in (select host from unjudged_pages) and coalesce(problem, 'soft_404') = 'soft_404'
        and copy_hash is not null and (url in (select url from unjudged_pages) or excluded is null and not follow_only)
),
ranked as (
    select *, row_number() over (order by demerits, parameters, depth, len(url), url) as rank from held
),
texts as (
    select host, copy_hash, min_by(url, rank) as stands_for from ranked group by host, copy_hash
),
titles as (
    select host, title, count(distinct copy_hash) as namesakes from ranked group by host, title
)
select
    ranked.*, stands_for, namesakes,
    -- As "Message 7" at /msg7 is, among many such.
    title != series and contains(url, regexp_extract(title, '\d+')) and count(*) over (partition by host, series) > 4
        as is_numbered,
    count(distinct series) over (partition by host, shape) > 4 as has_named_peers
from (select *, regexp_replace(title, '\d+', '') as series from ranked) as ranked
join texts using (host, copy_hash)
join titles using (host, title)
