-- The round's cash book. Nothing is updated in place: payments are added to `movements` and `returns`,
-- and `balances` shows each URL with them applied. An amendment corrects an earlier round's payment.
-- Grain of `balances`: one row per url.
create or replace table movements (url text, cash double, amended double, received double, repaid double, spent double);
create or replace table returns (round integer, amended double, received double);

-- Cash that goes back over the crawl in a round is shared by the live URLs that were known by then.
create or replace table cohorts as
with entries as (
    -- The sums of `merged`, without reading every URL to match it.
    select found_round, {{is_live}} as is_live, cash, 1 as sign from crawldb
    union all
    select found_round, {{is_live}}, cash, -1 from touched
    union all
    select found_round, {{is_live}}, cash, 1 from updated
)
select
    found_round,
    sum(coalesce(sum(sign) filter (is_live), 0)) over (order by found_round) as sharers,
    sum(sign * cash) as cash
from entries
group by found_round;

create or replace view balances as
with moved as (
    select
        url, sum(cash) as cash, sum(amended) as amended, sum(received) as received,
        sum(repaid) as repaid, sum(spent) as spent
    from movements
    group by url
),
returned as (
    select round, sum(amended) as amended, sum(received) as received,
        (select max(sharers) from cohorts where found_round <= round) as sharers
    from returns
    group by round
),
shares as (
    select found_round, sum(amended / returned.sharers) as amended, sum(received / returned.sharers) as received
    from cohorts
    join returned on round >= found_round and returned.sharers > 0
    group by found_round
)
select
    merged.* replace (
        merged.cash + coalesce(moved.cash, 0) + coalesce(shares.amended + shares.received, 0) as cash,
        score + coalesce(moved.amended, 0) + coalesce(shares.amended, 0) as score,
        paid + coalesce(repaid, 0) as paid
    ),
    coalesce(moved.received, 0) + coalesce(shares.received, 0) as received,
    coalesce(spent, 0) as spent
from (select *, if({{is_live}}, found_round, null) as cohort from merged) as merged
left join moved using (url)
left join shares on shares.found_round = cohort
