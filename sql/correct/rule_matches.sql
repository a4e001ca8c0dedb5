-- The user's rules that found something on each host. A host `is_pending` until all its pages are parsed under them.
-- Grain: one row per host.
-- Reads: documents
with pages as (
    select
        host, url, kind, searchable, matched_rules,
        parser != $parser or parser_version is distinct from $version as is_outdated
    from documents
    where body_segment is not null
),
matches as (
    select host, list(distinct rule) as rules from (select host, unnest(matched_rules) as rule from pages) group by host
),
hosts as (
    select
        host, min_by(url, (searchable is not true, len(url), url)) filter (kind = 'page') as example,
        bool_or(matched_rules is null or is_outdated) as is_pending
    from pages
    group by host
)
select host, example, is_pending, coalesce(rules, []) as rules from hosts left join matches using (host) order by host
