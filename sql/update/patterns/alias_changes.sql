-- The unfetched URLs that become or stop being aliases. An alias differs from another URL only in parts that change
-- nothing. It is stored as a redirect that was never fetched, so score and anchors follow it.
-- Grain: one row per url.
-- Reads: next_patterns, scored_urls
-- Only with: hosts_with_aliases
-- Columns: url text, alias_of text
with lessons as (
    select host, list({'pattern': pattern, 'regex': alias_regex} order by pattern) as parts
    from next_patterns
    where alias_regex is not null
    group by host
),
reduced as (
    select
        url, host, status, redirect_to, is_seed or due_reason is not null or is_named is true as must_be_fetched,
        list_reduce(
            list_prepend(replace(url, '?', '&'),
                [part.regex for part in parts if list_contains(patterns, part.pattern)]),
            lambda text, regex: regexp_replace(text, regex, '\1', 'g')
        ) as reduced_url
    from scored_urls
    left join lessons using (host)
    where excluded is null and status in ('new', 'fetched', 'redirected')
        and (parts is not null or (status = 'new' and redirect_to is not null))
),
grouped as (
    select *, first_value(url) over (partition by reduced_url order by status = 'new', len(url), url) as page
    from reduced
)
select url, if(url = page or must_be_fetched, null, page) as alias_of
from grouped
where status = 'new' and alias_of is distinct from redirect_to
    -- An alias's page may lie in a closed shard.
    and (must_be_fetched or reduced_url = replace(url, '?', '&') or redirect_to is null
        or redirect_to in (select url from scored_urls))
