-- What llms.txt can say of each page on the exported hosts, the best page first.
-- Pages that are not exported are among them, since the home page names its site whatever is selected.
-- Grain: one row per url.
-- Reads: documents, pages, parses, redirect_targets, user_urls
-- Takes: exported_pages
with seeds as (
    select coalesce(duplicate_of, final_url, user_urls.url) as url
    from user_urls
    left join redirect_targets on redirect_targets.url = user_urls.url
    left join documents on documents.url = coalesce(final_url, user_urls.url)
    where is_seed
),
openings as (
    select
        url, segment, title, language, left(text, $opening_length) as opening,
        coalesce(fields::json ->> 'html_title', '') as html_title,
        coalesce(fields::json ->> 'description', '') as description
    from parses
),
described as (
    select
        openings.* exclude (segment), host, boost,
        documents.url in (select url from exported_pages) as is_exported,
        documents.url in (select url from seeds) as is_seed,
        coalesce(page_kind, 'content') = 'content' as is_content,
        coalesce(searchable, false) as is_searchable
    from openings
    join documents on documents.url = openings.url and documents.parse_segment = openings.segment
    where host in (select host from exported_pages) and (searchable or is_exported)
),
linked as (
    select url, inlinks from pages
)
select
    described.* exclude (boost),
    -- A description that another page has too says nothing about this one. A page's own copies do not count.
    count(*) filter (is_searchable) over (partition by host, description) > 1 as shares_description
from described
left join linked using (url)
order by boost desc nulls last, inlinks desc nulls last, url
