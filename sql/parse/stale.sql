-- The stored pages to parse again in this round: those that paid most first, since their payments may move.
-- A page with a new body is there too, so that old and new can be compared under one model.
-- Grain: one row per url.
create or replace table all_stale as
select url, host, body_segment, body_hash, boost, url in (select url from new_bodies) as is_replaced
from documents
where body_segment is not null and (stale or parser != $parser or url in (select url from newly_stale));

create or replace table wanted_stale as
select * from all_stale
qualify is_replaced or row_number() over (partition by is_replaced order by boost desc, url) <= $most
