-- The sentences of the compared pages. They are many, so each model that needs some streams them from their files.
-- Grain: one row per url and hash.
-- Reads: compared_pages
-- Takes: host_sentences
-- Materialized: if small
select rank, hash, hash_without_echoes, role, size, position, slot, is_in_entry
from host_sentences
join compared_pages on compared_pages.url = host_sentences.url and parse_segment = segment
where compared_pages.url = stands_for
