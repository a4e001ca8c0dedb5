-- The documents, with which are searchable, which are copies of which, and each one's boost.
-- Grain: one row per url.
-- Reads: guarded_documents, scored_urls
-- Takes: all_outlinks, round_redirects
with scored as (
    select
        url, coalesce(copy_hash, text_hash) as text_hash, sketch, canonical, demerits, searchable,
        if(is_held, null, contained_in) as contained_in,
        -- A verdict that rests on a page of a closed shard stands until a round opens all.
        if(duplicate_of in (select url from guarded_documents), null, duplicate_of) as closed_original,
        if(near_duplicate_of in (select url from guarded_documents), null, near_duplicate_of) as closed_neighbour,
        coalesce(
            if(is_held, null, {{own_fault}}), excluded, if(follow_only, 'follow_only', null),
            if(expires_at <= $now, 'noindex', null)
        ) as hidden,
        coalesce(list_bool_or([starts_with(rule, 'scope.keep ') for rule in matched_rules]), false) as is_kept_by_user,
        own.init_score,
        own.boost
    from guarded_documents
    join (
        select url, excluded, follow_only, {{scoring.init_score}} as init_score, {{scoring.boost}} as boost
        from scored_urls
    ) as own using (url)
),
visible as (
    select url, text_hash, sketch, coalesce(final_url, canonical) as canonical, contained_in, demerits, searchable
    from scored
    left join (select url as canonical, final_url from round_redirects) using (canonical)
    where hidden is null and closed_original is null
),
claims as (
    -- rel=canonical counts only if its target is stored, is alike, and names no other page in turn.
    select copy.url, original.url as original, 0 as turn
    from visible as copy
    join visible as original on original.url = copy.canonical
    where copy.url != original.url
        and coalesce(original.canonical, original.url) = original.url
        and bit_count(xor(copy.sketch, original.sketch)) <= {{alike_bits}}
    union all
    select copy.url, original.url, 1 from visible as copy join visible as original on original.url = copy.contained_in
    where original.canonical is distinct from copy.url
),
first_claims as (
    select url, min_by(original, turn) as original from claims group by url
),
second_claims as (
    select claim.url, coalesce(further.original, claim.original) as original
    from first_claims as claim
    left join first_claims as further on further.url = claim.original
),
declared_duplicates as (
    -- A copy of a copy belongs to the original, four steps deep. A longer chain, or a circle, hides nothing.
    select claim.url, coalesce(further.original, claim.original) as original
    from second_claims as claim
    left join second_claims as further on further.url = claim.original
    where coalesce(further.original, claim.original) not in (select url from first_claims)
),
alike as (
    select text_hash, min_by(url, (len(url), url)) as shortest from visible group by text_hash having count(*) > 1
),
link_counts as (
    -- Only a catch-up can afford to scan every link. Until then, the copy that is in the index stays.
    select to_url as url, count(distinct from_url) as inlinks
    from all_outlinks
    semi join guarded_documents on url = from_url and parse_segment = segment
    where $is_catch_up and from_url != to_url and to_url in (select url from visible semi join alike using (text_hash))
    group by to_url
),
candidates as (
    -- Only a clear lead counts, so that one more link does not swap two copies.
    select
        *, if($is_catch_up, coalesce(inlinks, 0) * 2 < max(inlinks) over (partition by text_hash), not searchable)
            is not false as is_behind
    from visible
    anti join declared_duplicates using (url)
    left join link_counts using (url)
),
undeclared as (
    select
        url, sketch, text_hash,
        text_hash is distinct from lag(text_hash) over (
            order by
                text_hash, canonical is not distinct from url desc, url like 'https:%' desc, demerits,
                url != shortest and starts_with(url, shortest), is_behind, len(url), url
        ) as is_kept
    from candidates
    left join alike using (text_hash)
),
duplicates as (
    select copy.url, kept.url as duplicate_of
    from (
        select url, text_hash from undeclared where not is_kept
        union all
        select declared_duplicates.url, text_hash from declared_duplicates join undeclared on undeclared.url = original
    ) as copy
    join undeclared as kept on kept.text_hash = copy.text_hash and is_kept
),
bands as (
    -- Sketches within three bits of each other agree in at least one of their four quarters.
    select url, sketch, band * 65536 + ((sketch >> (16 * band)::ubigint) & 65535)::integer as bucket
    from (select url, sketch, unnest([0, 1, 2, 3]) as band from undeclared where is_kept and sketch != 0)
),
neighbours as (
    -- Two neighbours in each bucket, not every pair, so that the cost stays linear.
    select url, sketch, unnest([lag(page) over near, first_value(page) over near]) as other
    from (select *, {'url': url, 'sketch': sketch} as page from bands)
    where bucket in (select bucket from bands group by bucket having count(*) > 1)
    window near as (partition by bucket order by sketch, len(url), url)
),
near_duplicates as (
    select url, min(other.url) as near_duplicate_of
    from neighbours
    where other.url != url and bit_count(xor(sketch, other.sketch)) <= 3
    group by url
),
marked as (
    select
        url, hidden, init_score, boost,
        if(is_kept_by_user, null, coalesce(duplicate_of, if(hidden is null, closed_original, null))) as original,
        coalesce(near_duplicate_of, if(hidden is null and original is null, closed_neighbour, null)) as neighbour,
        hidden is null and original is null
            and (is_kept_by_user or not $settings.duplicates.hide_near or neighbour is null) as is_searchable
    from scored
    left join duplicates using (url)
    left join near_duplicates using (url)
)
select guarded_documents.* replace (
    marked.hidden as hidden,
    marked.init_score as init_score,
    marked.boost as boost,
    original as duplicate_of,
    neighbour as near_duplicate_of,
    is_searchable as searchable,
    is_searchable or coalesce(was_searchable, false) as was_searchable,
    if(is_searchable != coalesce(searchable, false), $now, changed_at) as changed_at,
    if(is_searchable, noted_boost, null) as noted_boost
)
from guarded_documents
join marked using (url)
