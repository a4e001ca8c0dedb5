-- The pages to export: all that are live, or those changed since a time and those deleted since then.
-- Grain: one row per url.
create or replace table exported as
select url, host, body_segment, body_hash, parse_segment, hidden is null and (searchable or $duplicates) as is_live
from documents
where (is_live or (was_searchable and $since::timestamptz is not null))
    and coalesce(changed_at > $since::timestamptz, true);

create or replace view export_rows as
select
    url, title, text, language, type, fields, boost, duplicate_of, near_duplicate_of, changed_at, false as deleted
from pages
where url in (select url from exported where is_live)
union all by name
select url, changed_at, true as deleted from documents where url in (select url from exported where not is_live);

create or replace view exported_bodies as select * from exported where is_live
