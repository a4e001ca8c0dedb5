-- Which losses are held. A bad deploy looks like this: many of a host's pages vanish, go blank, or become the same
-- page. They are counted back over its latest refetches, not over a round, so that it works at any pace. Losses that
-- earlier rounds let through are then undone from their stored bodies.
-- Grain: one row per page that was rechecked or is restored.
-- Reads: documents, page_versions, rechecked_pages
-- Only with: rechecked_pages
-- Columns: url text, is_held boolean, restores_body boolean
with pages_now as (
    select
        url, documents.host, rechecked.url is not null as is_rechecked, is_replaced, has_other_body,
        lasting_outage_since,
        if(is_rechecked, rechecked.body_hash, documents.body_hash) as stored_hash,
        if(is_rechecked, rechecked.replaced_at, documents.replaced_at) as lost_at,
        if(is_rechecked, rechecked.fate, documents.fate) as own_fate,
        if(is_rechecked, $segment, checked_in) as last_checked_in,
        coalesce(lost_at > $now - to_seconds($settings.recrawl.hold_seconds), false) as is_recent,
        -- On a small site, nearly all of its pages are many.
        least($settings.recrawl.hold_count + 1, greatest(3, ceil(0.8 * count(*) over (partition by documents.host))))
            as many
    from documents
    left join rechecked_pages as rechecked using (url)
    where documents.host in (select host from rechecked_pages) and (searchable or is_recent or is_rechecked)
),
judged as (
    select *, is_recent and (own_fate is null or count_if(is_recent) over (partition by host, own_fate) >= many)
        as is_loss
    from pages_now
),
counted_back as (
    select host, last_checked_in, many, count_if(is_loss) over latest as losses, count(*) over latest as refetches
    from judged
    where last_checked_in is not null
    window latest as (partition by host order by last_checked_in desc)
    qualify is_loss
),
guarded_hosts as (
    select host, min(last_checked_in) as since
    from counted_back
    where losses >= many and losses > $settings.recrawl.hold_share * refetches
    group by host
),
verdicts as (
    select judged.*, coalesce(is_loss and last_checked_in >= since, false) as is_guarded
    from judged
    left join guarded_hosts using (host)
),
earlier_bodies as (
    select url, body_segment, body_hash
    from verdicts
    join page_versions using (url)
    where is_guarded and is_replaced is not true and accepted_at < lost_at and body_hash is not null
    qualify row_number() over (partition by url order by accepted_at desc) = 1
        and body_hash is distinct from stored_hash
)
select
    url, last_checked_in as checked_in, lost_at as replaced_at, own_fate as fate, lasting_outage_since,
    is_guarded and (is_replaced is true or body_hash is not null) as is_held,
    coalesce(has_other_body or body_hash is not null, false) as restores_body,
    body_segment as earlier_segment, body_hash as earlier_hash,
    is_replaced is true and not is_recent as has_expired
from verdicts
left join earlier_bodies using (url)
where is_rechecked or body_hash is not null
