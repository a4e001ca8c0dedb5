-- The documents, with those of the chosen URLs emptied. Unless that is $for_good, they are the held ones:
-- one that only a new verdict would hide keeps its text, and one that has only shrunk is parsed from its last body.
-- Grain: one row per url.
-- Reads: chosen_urls, crawldb, documents, responses
with chosen as (
    select *, not $for_good and {{why_left_out}} is not null as keeps_text
    from documents
    semi join chosen_urls using (url)
),
last_bodies as (
    select url, segment as body_segment, body_hash
    from responses
    where not $for_good and has_body and is_sheet is not true
        and url in (select url from chosen where fate is null)
        and url in (select url from crawldb where status = 'fetched')
    qualify row_number() over (partition by url order by fetched_at desc) = 1
)
select * from documents anti join chosen_urls using (url)
union all by name
select * replace (
    false as searchable, {{own_fault}} as hidden, contained_in as duplicate_of,
    null as replaced_at, $now as changed_at
)
from chosen
where keeps_text
union all by name
select
    url, host, first_round, was_searchable, false as searchable, 'deleted' as problem, 'deleted' as hidden,
    if(searchable, $now, changed_at) as changed_at,
    last_bodies.body_segment, last_bodies.body_hash, last_bodies.url is not null as stale
from chosen
left join last_bodies using (url)
where not keeps_text
