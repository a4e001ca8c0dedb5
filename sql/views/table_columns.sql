-- The crawl's tables and their columns. Each table is a view too, by its name.
-- `text_of` names the typed column whose text, as written, this one holds.
-- Grain: one row per table_name and column_name.
-- Reads: table_layouts
-- Columns: table_name text, table_rows bigint, position bigint, column_name text, type text, sql_type text, unit text
-- Columns: filled_rows bigint, example text, text_of text
select table_name, table_rows, position, column_name, type, sql_type, unit, filled_rows, example, text_of
from table_layouts
order by table_rows desc, table_name, position
