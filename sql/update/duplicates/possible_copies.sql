-- Pairs of a page and one whose text may contain its own: one that its URL is a view or a part of, or a like page that
-- led to it. Only pairs of which one has changed are checked. A listing holds others' text, and is no original, except
-- of a download at its own path: that may be the same page in another format.
-- Grain: one row per url and original.
-- Reads: changed_documents, stored_documents
-- Takes: scored_urls
with pages_now as (
    select url, parents, found_via, parse_segment, text_hash, text_length, sketch, page_kind, type
    from stored_documents
    join (select url, found_via from scored_urls) using (url)
    where problem is null and parse_segment is not null
        and host in (select host from stored_documents semi join changed_documents using (url))
),
pairs as (
    select url, unnest(parents) as original, true as is_parent from pages_now
    union
    select url, found_via, false from pages_now where not list_contains(coalesce(parents, []), found_via)
)
select
    copy.url, copy.parse_segment, original.url as original, original.parse_segment as original_segment,
    copy.type != 'html' and original.type = 'html'
        and split_part(copy.url, '?', 1) = split_part(original.url, '?', 1) as is_other_format
from pairs
join pages_now as copy on copy.url = pairs.url
join pages_now as original on original.url = pairs.original
where copy.page_kind = 'content' and copy.text_hash != original.text_hash
    and (original.page_kind = 'content' or is_other_format)
    and copy.text_length <= original.text_length * if(is_other_format, 2, 1.2) + 200
    and (is_parent or is_other_format or (bit_count(xor(copy.sketch, original.sketch)) <= $alike_bits and copy.sketch != 0))
    and (copy.url in (select url from changed_documents) or original.url in (select url from changed_documents))
