-- The sampled pages, host by host, in the order in which they lie on disk.
-- Grain: one row per url.
select host, size, file, file_row from located order by host, file, file_row
