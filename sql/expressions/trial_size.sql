-- An expression over a `pattern`: how many URLs that add nothing retire it on a small site. It is the prior of its
-- yield. The more sorts of page a pattern may cover by chance, the more it takes.
case
    when pattern like '%"' then 4
    when pattern like '%?*%=%' then if(pattern like '/*%', 6, 3)
    when pattern like '%?*%' then if(pattern like '/*%', 12, 6)
    when pattern like '%?%' then 10
    when pattern like '%:*' or pattern like '/*%' and pattern not like '%*' then 6
    when pattern like '/*%/**' then 8
    else 20
end
