-- Pay each amount in `payers` along its page's real links, as the scoring filters split it.
-- Grain of `payable`: one row per payer and target.
create or replace table payable as
with real_links as (
    select distinct on (from_url, is_current, target)
        from_url, is_current, anchor, if($forwards_redirects, coalesce(landing, to_url), to_url) as target
    from payer_links
    left join landings on landings.url = to_url
    where use_for_scoring and from_url in (select url from payers)
    order by from_url, is_current, target, to_url
),
other_targets as (
    select distinct target as url from real_links anti join updated on url = target
),
open_targets as (
    select url from updated where excluded is null
    union all
    select url from crawldb semi join other_targets using (url) where excluded is null
)
select
    from_url, is_current, anchor, target as to_url,
    from_url = target as is_self,
    split_part(from_url, '/', 3) = split_part(target, '/', 3) as is_internal
from real_links
where target in (select url from open_targets);

create or replace table payments as
select
    payers.*,
    count(to_url) as link_count,
    count(to_url) filter (not is_self) as other_link_count
from payers
left join payable on from_url = url and payable.is_current = payers.is_current
group by all;

insert into movements by name
with credits as (
    select to_url, sum(amount * {{to_link}}) as amount
    from payable
    join payments on url = from_url and payments.is_current = payable.is_current
    group by to_url
)
select to_url as url, amount as cash, if($is_amendment, amount, 0) as amended, if($is_amendment, 0, amount) as received
from credits
union all by name
select url, -amount as cash, if($is_amendment, amount, 0) as repaid, if($is_amendment, 0, amount) as spent
from payers
where is_drawn;

create or replace table owed_back as
select url, round, amount * {{to_crawl}} as amount, round >= (select min(found_round) from cohorts where sharers > 0) as is_shared
from payments;

insert into returns
select round, sum(if($is_amendment, amount, 0)), sum(if($is_amendment, 0, amount))
from owed_back
where is_shared
group by round;

-- With no live URL to share it, it stays where it was.
insert into movements by name
select url, amount as cash from owed_back where is_shared is not true
