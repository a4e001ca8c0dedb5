-- An expression over a row of crawldb and its host's `retired` and `proven` patterns: whether they leave it unfetched.
-- The narrower pattern wins: a proven shape, or the pages of a list, over the parameters that they share with filters.
coalesce(list_has_any(
    if(list_contains(proven, patterns[1]) or patterns[-1] like '%? "#"', patterns[:1], patterns), retired
), false)
