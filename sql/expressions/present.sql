-- The `commit` of a page's present reading, which comes after those of all that were replaced.
2147483647
