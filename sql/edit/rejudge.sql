-- The URLs of {{source}} with the filters' new verdicts, and the limits applied again.
-- Grain: one row per url.
create or replace view rejudged as
with judged as (
    select old.* replace (
        if(verdicts.url is null or old.filtered = 'removed' or is_added, old.filtered, verdicts.filtered) as filtered,
        coalesce(verdicts.follow_only, old.follow_only) as follow_only
    )
    from {{source}} as old
    left join verdicts using (url)
)
select * replace ({{excluded}} as excluded) from judged
