-- The URLs that this round's links, redirects and robots.txt files lead to.
-- Grain of `round_links`: one row per parse and target. Of `found` and `touched`: one row per url.
create or replace table round_links as
select from_url, to_url, anchor, use_for_scoring, follow, kind, lastmod, is_current
from source_outlinks
join link_sources on url = from_url and link_sources.segment = source_outlinks.segment;

create or replace table found as
with met as (
    select
        url,
        coalesce(known.depth, origin.depth) as depth,
        coalesce(known.barren, origin.barren) as barren,
        coalesce(known.metadata, origin.metadata) as metadata,
        coalesce(known.is_sitemap, origin.is_sitemap) as is_sitemap,
        known.is_added,
        answers.redirect_to,
        answers.outcome,
        hops
    from known
    full join answers using (url)
    left join (select url as via, depth, barren, metadata, is_sitemap from known) as origin using (via)
),
staleness as (
    -- How far each page takes the crawl from new words: a copy of another page most, a change of numbers a little.
    select
        url,
        case
            when kind != 'page' or problem in ('empty', 'needs_javascript') then 1
            when row_number() over (partition by host, text_hash order by first_round, len(url), url) > 1 then 5
            when row_number() over (partition by host, skeleton order by first_round, len(url), url) > 1 then 1
        end as step
    from held_documents
    where host in (select host from known) and parse_segment is not null
),
leads as (
    select
        to_url as url, depth + 1 as depth, coalesce(barren + step, 0) as barren, kind = 'sitemap' as is_sitemap,
        if(outcome in ('ok', 'unchanged'), lastmod, null) as lastmod
    from round_links
    join met on met.url = from_url
    join staleness using (url)
    -- Blogs give every post a feed of its comments, so only a seed's feeds are read.
    where is_current and follow and is_added is not true and (kind != 'feed' or depth = 0)
    union all by name
    select redirect_to as url, depth, barren + 2 * (1 + hops) as barren, is_sitemap, metadata
    from met
    where outcome = 'redirect'
    union all by name
    select url, depth, barren, is_sitemap, metadata from met where hops > 0
    union all by name
    select unnest(sitemaps) as url, 0 as depth, 0 as barren, true as is_sitemap from host_updates
)
select
    url, coalesce(min(depth), 0) as depth, coalesce(min(barren), 0) as barren,
    coalesce(bool_or(is_sitemap), false) as is_sitemap, max(lastmod) as lastmod, min(metadata) as metadata
from leads
group by url;

create or replace table touched as
select * from crawldb where url in (select url from found union select url from known)
