-- An expression over a row of documents: its own fault, or the page of which it is a copy or a view. Null if it stays.
coalesce({{own_fault}}, contained_in)
