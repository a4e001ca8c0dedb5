-- Hand each redirect's cash to the URL that it leads to.
-- Grain: two movements per redirect that holds cash.
insert into movements by name
with transfers as (
    select source.url, landing, source.cash
    from balances as source
    join landings using (url)
    where source.cash != 0 and landing in (select url from merged where excluded is null)
)
select url, -cash as cash from transfers
union all by name
select landing as url, cash, cash as received from transfers
