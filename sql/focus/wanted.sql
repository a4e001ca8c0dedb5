-- Where each of $urls leads, as far as is known.
-- Grain: one row per URL asked for.
create or replace table wanted as
select coalesce(landing, url) as url from (select unnest($urls::text[]) as url) left join landings using (url)
