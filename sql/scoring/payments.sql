-- Every URL that answered pays all its cash, and so does one that will never be fetched.
-- Grain: one row per url.
create or replace table payers as
with paying as (
    select url, cash from balances where excluded is not null
    union all
    select url, cash from balances
    where is_updated and excluded is null and url in (select url from answers where outcome != 'retry')
)
select url, cash as amount, $round as round, true as is_current, true as is_drawn from paying where cash > 0;

create or replace view payer_links as
select from_url, to_url, anchor, use_for_scoring, is_current from round_links
union all
select url, redirect_to, '', true, true from answers where outcome = 'redirect' and not is_held
