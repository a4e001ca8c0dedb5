-- The links and redirects along which the round's URLs pay.
-- Grain: one row per parse and target.
-- Reads: fetch_results, round_links
-- Materialized: view
select from_url, to_url, anchor, use_for_scoring, is_current from round_links
union all
select url, redirect_to, '', true, true from fetch_results where outcome = 'redirect'
