-- The sentences of each page's present parse.
-- Grain: one row per url and hash.
-- Reads: documents, sentences
-- Materialized: view
select * from sentences semi join documents on documents.url = sentences.url and parse_segment = segment
