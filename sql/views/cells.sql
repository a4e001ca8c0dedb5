-- Every cell of the crawl's tables, those of the columns that a table leaves out too.
-- `text` is as written. `type`, `value` and `unit` are what this one cell reads as, whatever its column's type.
-- `row_number` is 0 for a page's own row. `block` counts the page's blocks from 0, and is null for declared data.
-- Grain: one row per cell, and per item of a list.
-- Reads: page_cells, repeated_rows
-- Columns: table_name text, url text, row_number integer, column_name text, position integer, text text, type text
-- Columns: value text, unit text, measure text, scale double, origin text, block integer
select
    table_name, url, row_number, column_name, position, text, type, value, unit, measure, scale, origin, block
from (select url, unnest(cells, recursive := true) from page_cells)
anti join repeated_rows using (url, table_name, row_number)
