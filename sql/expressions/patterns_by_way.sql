-- An expression over a URL's `patterns` and `barren`: with one more for a query that only copies and views lead to.
-- It stands second, since the first is the shape, and the last the link's text.
case
    when patterns[1] not like '%?%' or patterns is null then patterns
    when barren < 5 then list_filter(patterns, lambda pattern: pattern != '?(behind a copy)')
    when list_contains(patterns, '?(behind a copy)') then patterns
    else patterns[:1] || ['?(behind a copy)'] || patterns[2:]
end
