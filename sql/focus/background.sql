-- A fixed sample of the crawl's pages, against which a word counts as common or rare.
-- Grain: one row per page.
with sample as (
    select url from documents where searchable order by hash(url) limit $most
)
select coalesce(title, ''), left(text, $letters) from pages semi join sample using (url) order by url
