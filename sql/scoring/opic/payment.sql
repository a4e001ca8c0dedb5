-- The transfers by which the payers pay along their real links, as the scoring filters split the cash.
-- What goes back to the whole crawl has no `url`, and is given as each live URL's share.
-- Grain: one row per target, payer, and round that shares.
-- Reads: cohorts, payable_urls
-- Takes: payers, payer_links, round_redirects
-- Only with: payers
-- Columns: url text
with followed as (
    select from_url, is_current, anchor, to_url, if($scoring.forwards_redirects, final_url, null) as final_url
    from payer_links
    left join round_redirects on round_redirects.url = to_url
    where use_for_scoring and from_url in (select url from payers)
),
redirected as (
    select from_url, is_current, min_by(anchor, to_url) as anchor, final_url as to_url
    from followed
    where final_url is not null
    group by from_url, is_current, final_url
),
real_links as (
    -- A page that links to a URL both directly and through redirects pays it once.
    select * from redirected
    union all
    select from_url, is_current, anchor, to_url
    from followed
    anti join redirected using (from_url, is_current, to_url)
    where final_url is null
),
payable_links as (
    select
        *, from_url = to_url as is_self, split_part(from_url, '/', 3) = split_part(to_url, '/', 3) as is_internal
    from real_links
    semi join payable_urls on url = to_url
),
payments as (
    select payers.*, coalesce(link_count, 0) as link_count, coalesce(other_link_count, 0) as other_link_count
    from payers
    left join (
        select from_url as url, is_current, count(*) as link_count, count_if(not is_self) as other_link_count
        from payable_links
        group by from_url, is_current
    ) using (url, is_current)
),
given_back as (
    select url, round, amount * {{scoring.to_crawl}} as amount, live_urls
    from payments
    join (
        select round, max(live_urls) as live_urls
        from (select distinct round from payers)
        left join cohorts on found_round <= round
        group by round
    ) using (round)
),
credits as (
    select to_url as url, null as round, sum(amount * {{scoring.to_link}}) as amount
    from payable_links
    join payments on url = from_url and payments.is_current = payable_links.is_current
    group by to_url
    union all
    select null, round, sum(amount) / live_urls from given_back where live_urls > 0 group by round, live_urls
)
select
    url, round, amount as cash, if($is_correction, amount, 0) as corrected, if($is_correction, 0, amount) as received
from credits
union all by name
select url, -amount as cash, if($is_correction, amount, 0) as repaid, if($is_correction, 0, amount) as spent
from payers
where is_drawn
union all by name
-- With no live URL to share it, the payer keeps it.
select url, amount as cash from given_back where coalesce(live_urls, 0) = 0
