-- The cells of every searchable page. Only a page of content has a row of its own, whose number is 0.
-- Grain: one row per url.
-- Reads: documents, parses
-- Materialized: view
select
    parses.url,
    list_filter(cells, lambda cell: cell.row_number > 0 or coalesce(documents.page_kind = 'content', true)) as cells
from parses
join documents on documents.url = parses.url and documents.parse_segment = parses.segment
where searchable
