-- The parameters and path parts that change nothing: URLs that differ only in one always gave the same text.
-- It takes several different values, or for one fixed value several different pages, so that chance cannot do it.
-- Grain: one row per host and pattern.
-- Reads: suspect_parts, tried_urls
-- Only with: suspect_parts
-- Columns: host text, pattern text, alias_regex text
with reduced as (
    select
        host, pattern, alias_regex,
        regexp_replace(replace(tried.url, '?', '&'), alias_regex, '\1', 'g') as reduced_url,
        regexp_extract(replace(tried.url, '?', '&'), alias_regex) as part,
        coalesce(target.text_hash, tried.text_hash) as text_hash
    from tried_urls as tried
    join suspect_parts using (host)
    left join (select url, text_hash from tried_urls) as target on target.url = tried.redirect_to
    where part = '' or list_contains(patterns, pattern)
),
variants as (
    select
        host, pattern, alias_regex, count(distinct text_hash) = 1 as is_same, list(distinct part) as parts,
        count(*) - 1 as repeats
    from reduced
    where text_hash is not null
    group by host, pattern, alias_regex, reduced_url
    having count(*) > 1
)
select host, pattern, alias_regex
from variants
group by host, pattern, alias_regex
having bool_and(is_same) and if(
    pattern like '%?*%=%', count(*) >= 3, sum(repeats) >= 4 and len(list_distinct(flatten(list(parts)))) >= 4
)
