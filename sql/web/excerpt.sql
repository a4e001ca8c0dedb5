-- The opening of one page's text.
-- Grain: one row, or none.
select left(text, $letters) as excerpt from pages where url = $url
