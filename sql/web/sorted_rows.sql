-- One page of a table's rows. Only their keys are sorted, which takes little memory.
-- Grain: one row per url and row_number.
-- Takes: rows
select url, row_number
from rows as one
order by if($descending, {{sort_key}}, null) desc nulls last, {{sort_key}} nulls last, url, row_number
limit $max_rows offset $offset
