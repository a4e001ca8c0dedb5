-- Each URL's cash and score with the round's transfers so far. A correction changes an earlier round's payment.
-- Grain: one row per url.
-- Reads: cohorts, merged_urls
-- Takes: transfers
-- Only with: transfers
-- Otherwise: merged_urls
-- Materialized: view
with moved as (
    select
        url, sum(cash) as cash, sum(corrected) as corrected, sum(received) as received,
        sum(repaid) as repaid, sum(spent) as spent
    from transfers
    group by url
),
shares as (
    -- A transfer with no URL is shared by the live URLs that were known in its round.
    select found_round, sum(corrected) as corrected, sum(received) as received
    from cohorts
    join (select round, corrected, received from transfers where url is null) on round >= found_round
    group by found_round
)
select
    merged_urls.* replace (
        merged_urls.cash + coalesce(moved.cash, 0) + coalesce(shares.corrected + shares.received, 0) as cash,
        score + coalesce(moved.corrected, 0) + coalesce(shares.corrected, 0) as score,
        paid + coalesce(repaid, 0) as paid,
        coalesce(moved.received, 0) + coalesce(shares.received, 0) as received,
        coalesce(moved.spent, 0) as spent
    )
from merged_urls
left join moved using (url)
left join shares on shares.found_round = cohort
