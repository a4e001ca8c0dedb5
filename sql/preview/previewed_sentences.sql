-- The stored sentences, with the new ones of each page that was read in their place.
-- Grain: one row per parse and hash.
-- Reads: reached_pages
-- Takes: fresh_sentences, stored_sentences
-- Materialized: view
select fresh_sentences.*, parse_segment as segment from fresh_sentences join reached_pages using (url)
union all by name
select * exclude (file, file_row) from stored_sentences where url not in (select url from reached_pages where is_read)
