-- All pages of the hosts that are judged. Their `rank` is the order of the site's preference. Of pages with the same
-- text, the first `stands_for` the others. A URL's `name` is its last segment or value, and its `stem` is its path
-- without an extension. A title's `series` is the title without its number.
-- Grain: one row per url.
-- Reads: crawldb, proposed_documents, unjudged_pages
with held as (
    select
        url, host, parse_segment, type, problem, seeming_kind, is_kind_ruled, verdict, copy_hash, demerits, text_length,
        prose_length, coalesce(depth, 1000) as depth, patterns[1] as shape, found_via,
        coalesce(is_seed, false) as is_seed, lower(last_title) as title, regexp_replace(title, '\d+', '') as series,
        regexp_replace(' ' || title || ' ', '[^\pL\pN]+', ' ', 'g') as title_words,
        ends_with(patterns[-1], '"' || title || '"') as is_called_by_title,
        -- A letter or two could stand in any URL.
        [name for name in regexp_split_to_array(url, '[/=&?]')[4:] if len(name) > 2 or regexp_matches(name, '\d')]
            as segments,
        [regexp_replace(segment, '\.[a-z]+$', '') for segment in segments] as names, names[-1] as name,
        regexp_replace(split_part(url, '?', 1), '\.[a-z]+$', '') as stem,
        -- A number is likely to be a page of a list, and a word an order or a filter.
        3 * len(regexp_extract_all(url, '[?&]')) - len(regexp_extract_all(url, '=\d+\b')) as parameters
    from proposed_documents
    left join (select url, depth, patterns, found_via, is_seed, excluded, follow_only from crawldb) using (url)
    where host in (select host from unjudged_pages) and coalesce(problem, 'soft_404') = 'soft_404'
        and copy_hash is not null and (url in (select url from unjudged_pages) or excluded is null and not follow_only)
),
ranked as (
    select * exclude (segments), row_number() over (order by demerits, parameters, depth, len(url), url) as rank
    from held
),
texts as (
    select host, copy_hash, min_by(url, rank) as stands_for from ranked group by host, copy_hash
),
titles as (
    select host, title, count(distinct copy_hash) as namesakes from ranked group by host, title
),
series as (
    select host, series, count(*) as series_size from ranked group by host, series
),
shapes as (
    select host, shape, count(distinct series) > 4 as has_named_peers from ranked group by host, shape
)
select
    ranked.*, stands_for, namesakes, has_named_peers,
    -- As "Message 7" at /msg7 is.
    title != series and series_size > 4 and contains(url, regexp_extract(title, '\d+')) as is_numbered
from ranked
join texts using (host, copy_hash)
join titles using (host, title)
join series using (host, series)
left join shapes using (host, shape)
