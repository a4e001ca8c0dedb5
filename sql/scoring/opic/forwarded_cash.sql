-- Transfers that hand each redirect's cash to the URL that it leads to.
-- Grain: two rows per redirect that holds cash.
-- Reads: balances, payable_urls
-- Takes: round_redirects
-- Only with: round_redirects
-- Columns: url text
with forwarded as (
    select source.url, final_url, source.cash
    from balances as source
    join round_redirects using (url)
    where source.cash != 0 and final_url in (select url from payable_urls)
)
select url, -cash as cash from forwarded
union all by name
select final_url as url, cash, cash as received from forwarded
