-- The changed pages in batches of about $batch_bytes of text, which follow the order in which it is stored.
-- Grain: one row per url.
-- Reads: documents, parses, replaced_pages
-- Takes: changed
with earlier as (
    select url, commit as earlier_commit, strlen(text) + strlen(fields) as earlier_size
    from replaced_pages
    where commit >= (select min(earlier_commit) from changed)
),
later as (
    select parses.url, file as parse_file, file_row, documents.text_length
    from parses
    join documents on documents.url = parses.url and parse_segment = segment
    where parses.url in (select url from changed where change != 'removed')
)
select
    changed.*, parse_file, list_position(['edited', 'removed', 'added'], change) as turn,
    sum(coalesce(earlier_size, 0) + coalesce(text_length, 0) + $page_bytes)
        over (order by turn, parse_file, file_row, earlier_commit, url) // $batch_bytes as batch
from changed
left join earlier using (url, earlier_commit)
left join later using (url)
