-- Have every stored page parsed again.
-- Grain: one row per url.
create or replace view edited_documents as select * replace (body_segment is not null as stale) from documents
