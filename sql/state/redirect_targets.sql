-- Where each redirect finally leads. One that goes round in a circle has no row.
-- Grain: one row per redirecting url.
-- Reads: crawldb
with recursive redirects as materialized (
    select url, redirect_to from crawldb where redirect_to is not null and held_since is null
),
chains as (
    select url, redirect_to as final_url, 1 as hops from redirects
    union all
    select chains.url, redirect_to, hops + 1 from chains join redirects on redirects.url = final_url where hops < 20
)
select url, final_url from chains where final_url not in (select url from redirects)
