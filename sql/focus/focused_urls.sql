-- The URLs, with the focus's priorities and refusals.
-- Grain: one row per url.
-- Reads: focus_order
-- Takes: known_urls
-- Materialized: view
with ordered as (
    select known.* replace (focus_order.promise as promise, focus_order.off_focus as off_focus)
    from known_urls as known
    left join focus_order using (url)
)
select * replace ({{excluded}} as excluded) from ordered
