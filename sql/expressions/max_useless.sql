-- An expression over a `pattern`: how many useless URLs retire it. The more it may cover by chance, the more it takes.
case
    when pattern like '%"' then if(pattern like '%? "%', 6, 10)
    when pattern like '%:*' then 8
    when pattern not like '%?%' then 40
    when pattern not like '%?*%' then 16
    when pattern like '%?*%=%' then if(pattern like '/*%', 8, 4)
    else if(pattern like '/*%', 16, 10)
end
