-- A window over documents: whether an earlier one of its host has the same text.
-- It is one sort, since DuckDB sorts each partition by itself.
(host, text_hash) is not distinct from lag((host, text_hash))
    over (order by host, text_hash, first_round, len(url), url)
