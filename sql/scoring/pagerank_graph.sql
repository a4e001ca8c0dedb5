-- The graph of live URLs and real links, by number, with every rank at 1.
-- Grain of `nodes` and `ranks`: one row per live url. Of `edges`: one row per source and target.
create or replace table nodes as
select url, row_number() over ()::integer as node
from crawldb
where excluded is null and not is_sitemap and status in ('new', 'fetched', 'failed');

create or replace table edges as
with pairs as (
    select distinct source.node as source, target.node as target
    from links
    left join landings on landings.url = to_url
    join nodes as source on source.url = from_url
    join nodes as target on target.url = coalesce(landing, to_url)
    where use_for_scoring and source.node != target.node
)
select source, target, 1 / count(*) over (partition by source) as share from pairs;

create or replace table ranks as select node, 1::double as rank, 1::double as moved from nodes;

create or replace view ranked_crawldb as
select crawldb.* replace (coalesce(rank, 0) as score, 0 as paid)
from crawldb
left join nodes using (url)
left join ranks using (node)
