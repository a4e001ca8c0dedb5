create or replace table wanted_stale as
select url, host, body_segment, body_hash, url in (select url from new_bodies) as is_replaced
from documents
where body_segment is not null and (stale or parser != $parser or url in (select url from newly_stale))
qualify is_replaced or row_number() over (partition by is_replaced order by boost desc, url) <= $most
