-- Pairs of a page and one whose text may contain its own, of which one has changed, and their `relation`:
-- part: the page is a view or a part of the other, or a like page that it led to. A listing is no original of those.
-- format: it is a download at the other's own path, or a text file of about its size, as its source would be.
-- order: they have one path and texts of one length, and so may be one list that is sorted in two ways.
-- Grain: one row per url, original and relation.
-- Reads: proposed_documents, scored_urls
with pages_now as (
    select
        url, split_part(url, '?', 1) as path, parents, found_via, parse_segment, text_hash, text_length, sketch,
        page_kind, type, is_changed
    from proposed_documents
    join (select url, found_via from scored_urls) using (url)
    where problem is null and parse_segment is not null
        and host in (select host from proposed_documents where is_changed)
),
pairs as (
    select url, unnest(list_distinct(parents)) as original, 'parent' as tie from pages_now
    union all
    select url, found_via, 'link' from pages_now where not list_contains(coalesce(parents, []), found_via)
    union all
    select url, min_by(url, (len(url), url)) over (partition by path, text_length), 'length'
    from pages_now
    where path in (select path from pages_now where url != path)
)
select
    copy.url, copy.parse_segment, original.url as original, original.parse_segment as original_segment,
    case
        when tie = 'length' then 'order'
        when copy.page_kind != 'content' then null
        when copy.type != 'html' and original.type = 'html' and copy.text_length <= original.text_length * 2 + 200
            and (copy.path = original.path
                or (copy.type in ('text', 'markdown') and copy.text_length * 1.25 > original.text_length))
            then 'format'
        when original.page_kind = 'content' and copy.text_length <= original.text_length * 1.2 + 200
            and (tie = 'parent'
                or (bit_count(xor(copy.sketch, original.sketch)) <= {{alike_bits}} and copy.sketch != 0))
            then 'part'
    end as relation
from pairs
join pages_now as copy on copy.url = pairs.url
join pages_now as original on original.url = pairs.original
where relation is not null and copy.text_hash != original.text_hash
    and (copy.is_changed or original.is_changed)
