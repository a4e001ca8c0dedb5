-- Pages whose links a new template has judged differently. Each takes its payment back, and makes it again.
-- Grain: two rows per url.
-- Reads: link_sources, round_links, updated_urls
with rejudged as (
    select from_url
    from round_links
    where use_for_scoring and from_url in (select url from link_sources where not is_current)
    group by from_url, to_url
    having count(*) = 1
)
select url, if(is_current, paid, -paid) as amount, paid_round as round, is_current, false as is_drawn
from updated_urls, (values (true), (false)) as parse(is_current)
where paid > 0 and url in (select from_url from rejudged)
