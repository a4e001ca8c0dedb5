-- The links of the lesson's pages to URLs that the filters accept. A menu's link says less than one in the text.
-- Grain: one row per from_url and to_url.
select from_url, to_url, coalesce(anchor, ''), if(is_content, 1, $template_weight)::double
from followable
semi join lesson on lesson.url = from_url
semi join (select url from {{crawldb}} where filtered is null) as accepted on accepted.url = to_url
qualify row_number() over (partition by from_url order by is_content desc, hash(to_url)) <= $most_links
order by from_url, to_url
