-- The documents of which a part was left out, such as the links past the limit, with an example of each kind of loss.
-- Grain: one row per kind of loss.
-- Reads: crawldb, documents
select count(*) as count, min(url) as example, min_by(truncated, url) as loss
from documents
where truncated is not null and url in (select url from crawldb where excluded is null)
group by regexp_replace(truncated, '[0-9,]+', '', 'g')
order by count desc, example
limit $max_rows
