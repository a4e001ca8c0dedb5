-- The documents, with the round's parses in place and its dead pages emptied. Both sorts are `is_changed`.
-- Grain: one row per url.
-- Reads: accepted_parses, documents, fetch_results
-- Takes: newly_stale
with renewed as (
    select
        accepted_parses.* exclude (earlier_text_hash, earlier_content_hash),
        coalesce(first_round, $round) as first_round,
        if(documents.url is null, $now, first_seen_at) as first_seen_at,
        anchor_segment, anchor_hash, anchors_commit, boost_commit, searchable, was_searchable, duplicate_of,
        near_duplicate_of, checked_in, replaced_at, fate,
        -- Its verdict stands until it is judged again.
        false as is_judged, verdict, contained_in, prose_length, measures,
        if(verdict is null or accepted_parses.seeming_kind != documents.seeming_kind or accepted_parses.is_kind_ruled,
            accepted_parses.seeming_kind, page_kind) as page_kind,
        coalesce(gave, if(accepted_parses.body_hash != documents.body_hash and searchable, verdict, null)) as gave,
        -- A page that changed is sent again with its boost of the moment.
        if(accepted_parses.content_hash = documents.content_hash, noted_boost, null) as noted_boost,
        if(documents.problem = 'deleted' or accepted_parses.body_hash != documents.body_hash
            and accepted_parses.content_hash != coalesce(earlier_content_hash, documents.content_hash),
            $now, edited_at) as edited_at,
        $now as parsed_at,
        -- What only an upgrade of threshr changed is no change of the site.
        if(accepted_parses.content_hash is distinct from case
            when accepted_parses.parser_version is not distinct from documents.parser_version
                or accepted_parses.parser is distinct from documents.parser then documents.content_hash
            when accepted_parses.body_hash = documents.body_hash then accepted_parses.content_hash
            else earlier_content_hash
        end, $now, changed_at) as changed_at
    from accepted_parses
    left join documents using (url)
    union all by name
    select
        url, host, first_round, first_seen_at, searchable, was_searchable, changed_at, checked_in, replaced_at, fate,
        'deleted' as problem, coalesce(gave, if(searchable, verdict, null)) as gave
    from documents
    where url in (select url from fetch_results where is_dropped)
),
changed as (
    select url from accepted_parses union all select url from fetch_results where is_dropped
)
select
    * replace (
        body_segment is not null and (stale or url in (select url from newly_stale)) as stale,
        -- A copy is judged again when its original changes.
        is_judged and coalesce(contained_in not in (select url from changed), true) as is_judged
    ),
    false as is_changed, false as is_held
from documents
anti join changed using (url)
union all by name
select *, false as stale, true as is_changed, false as is_held from renewed
