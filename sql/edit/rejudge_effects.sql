-- What new filters would do to the URLs that are known.
-- Grain: one row per url whose standing would change.
select
    url,
    case
        when rejudged.excluded is null and crawldb.excluded is not null then 'admitted'
        when rejudged.excluded is null and not rejudged.follow_only then 'admitted'
        when searchable then 'leaves the index'
        else 'not fetched'
    end as effect,
    coalesce(rejudged.excluded, if(rejudged.follow_only, 'follow_only', null)) as reason
from rejudged
join crawldb using (url)
left join documents using (url)
where (rejudged.excluded is null) != (crawldb.excluded is null)
    or (rejudged.excluded is null and rejudged.follow_only != crawldb.follow_only)
order by effect, url
