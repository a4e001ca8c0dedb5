-- A window over documents: whether an earlier one of its host has the same text but for its digits.
-- It is one sort, since DuckDB sorts each partition by itself.
(host, skeleton) is not distinct from lag((host, skeleton)) over (order by host, skeleton, first_round, len(url), url)
