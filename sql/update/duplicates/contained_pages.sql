-- The pages whose text is contained in another's, as a print view's or one review's is.
-- Each sentence, and each line with a number, must stand in the original. Only a few short labels may be its own.
-- Another format, such as a page's source or its table as CSV, has other lines, so its words are compared instead.
-- Another order has just the same lines.
-- Grain: one row per url.
-- Reads: possible_copies
-- Takes: candidate_parses
-- Only with: possible_copies
-- Columns: url text, contained_in text
with texts as (
    select url, segment, text from candidate_parses
    where url in (select url from possible_copies union select original from possible_copies)
),
compared as (
    select
        possible_copies.url, original, relation, len(copy.text) as size,
        if(relation = 'part', [line for line in split(copy.text, chr(10)) if not contains(original.text, line)], [])
            as own_lines,
        if(relation = 'format', list_distinct(regexp_extract_all(lower(copy.text), '[\pL\pN]+')), []) as words,
        if(relation = 'format', list_distinct(regexp_extract_all(lower(original.text), '[\pL\pN]+')), [])
            as original_words,
        if(relation = 'order', list_sort(split(copy.text, chr(10))) = list_sort(split(original.text, chr(10))), false)
            as has_same_lines
    from possible_copies
    join texts as copy on copy.url = possible_copies.url and copy.segment = parse_segment
    join texts as original on original.url = possible_copies.original and original.segment = original_segment
)
select url, min_by(original, (len(original), original)) as contained_in
from compared
-- A shorter text may stand in another page by chance.
where size >= 60 and case relation
    when 'order' then has_same_lines
    -- The other words are its markup, link targets and column names.
    when 'format' then len(list_intersect(words, original_words)) > 0.8::double * len(words)
    else coalesce(list_sum([len(line) for line in own_lines]), 0) <= least(0.35 * size, 200)
        -- A longer line says something, so a page that alone has it is no copy.
        and not coalesce(list_bool_or([len(line) > 60 or regexp_matches(line, '\d') for line in own_lines]), false)
end
group by url
