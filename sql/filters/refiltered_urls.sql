-- The URLs with the filters' new results, and the limits on depth and traps applied again.
-- Grain: one row per url.
-- Takes: known_urls, refilter_results
-- Materialized: view
with filtered_urls as (
    select old.* replace (
        if(filter_results.url is null or old.filtered = 'removed' or is_added, old.filtered, filter_results.filtered)
            as filtered,
        greatest(old.link_verdict, filter_results.link_verdict) as link_verdict,
        coalesce(filter_results.is_allowed, old.is_allowed) as is_allowed,
        coalesce(filter_results.follow_only, old.follow_only) as follow_only,
        coalesce(filter_results.is_named, old.is_named) as is_named,
        coalesce(old.patterns, filter_results.patterns) as patterns,
        -- scope.keep asks for a URL until it has answered, and again if its answer was taken for a stand-in.
        case
            when is_kept and (status = 'new' or status = 'failed' and reason in {{interstitials}}) then 'keep'
            when is_kept is not false or due_reason != 'keep' then due_reason
        end as due_reason,
        if(is_kept and status = 'failed' and reason in {{interstitials}}, fetched_at, next_fetch_at) as next_fetch_at
    )
    from known_urls as old
    left join refilter_results as filter_results using (url)
)
select * replace ({{excluded}} as excluded) from filtered_urls
