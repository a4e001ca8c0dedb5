-- The unmarked pages most worth a look, taken in turn from the best hubs, the nearest and the least certain.
-- `$marked` says which are marked, since `focus_pages` knows only the marks that were learnt from.
-- Grain: one row per url.
-- Reads: documents, focus_pages, live_pages
with unmarked as (
    select * from focus_pages
    where relevance is not null and not is_example and not list_contains($marked::text[], url)
        and url in (select url from documents where searchable)
),
offers as (
    select url, 'uncertain' as why, 0 as turn, row_number() over (order by abs(relevance - 0.5), url) as place
    from unmarked
    where relevance between 0.1 and 0.9
    union all
    select url, 'again', 0, 0 from unmarked where url = $first
    union all
    select url, 'hub', 1, row_number() over (order by hub desc, url) from unmarked
    union all
    select url, 'near', 2, row_number() over (order by relevance desc, url) from unmarked where relevance >= 0.5
),
chosen as (
    select url, min_by(why, (place, turn)) as why, min((place, turn)) as position
    from offers
    group by url
    order by position
    limit $max_rows
)
select url, coalesce(title, '') as title, coalesce(left(text, $chars), '') as excerpt, why, relevance, topic
from chosen
join unmarked using (url)
join live_pages using (url)
order by position
