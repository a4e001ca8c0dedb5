-- An expression over a `pattern`: whether it is a shape with just these parameters, which no pattern is narrower than.
(pattern like '/%?%' and pattern not like '%?*%' and pattern not like '%"')
