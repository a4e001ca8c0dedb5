-- The links along which debtors paid.
-- Grain: one row per from_url and to_url.
create or replace view payer_links as
select from_url, to_url, anchor, use_for_scoring, true as is_current
from debtor_outlinks
semi join debtors on url = from_url and debtors.segment = debtor_outlinks.segment
